// A block's share of an intermediate image, with its apron, in shared memory.
#pragma once

#include "lib/gpu/patch.hpp"

namespace kernels {

// Reads shared memory from some cell on. On the GPU each read is a pure instruction, so the compiler keeps
// one of all that overlapping windows ask for. It gives up on doing that for hundreds of ordinary loads.
class SharedReader {
 public:
#ifdef __CUDACC__
  // The empty statement pins the address, and with it every read, after the barrier before.
  PIXEL_FN explicit SharedReader(const float* start) : start_(__cvta_generic_to_shared(start)) {
    asm volatile("" : "+r"(start_) : : "memory");
  }
  [[nodiscard]] PIXEL_FN float one(int i) const {
    float v;
    asm("ld.shared.f32 %0, [%1];" : "=f"(v) : "r"(start_ + 4 * i));
    return v;
  }
  [[nodiscard]] PIXEL_FN float4 four(int i) const {
    float4 v;
    asm("ld.shared.v4.f32 {%0, %1, %2, %3}, [%4];"
        : "=f"(v.x), "=f"(v.y), "=f"(v.z), "=f"(v.w)
        : "r"(start_ + 4 * i));
    return v;
  }

 private:
  unsigned start_;
#else
  explicit SharedReader(const float* start) : start_(start) {}
  [[nodiscard]] float one(int i) const { return start_[i]; }
  [[nodiscard]] float4 four(int i) const { return __ldg(reinterpret_cast<const float4*>(start_ + i)); }

 private:
  const float* start_;
#endif
};

// One plane for each channel. The width is a multiple of four, so that a patch four wide moves 16 bytes at a
// time.
template <int C, int X0, int Y0, int Width, int Height>
struct Tile {
  float* cells;
  Frame frame;

  [[nodiscard]] PIXEL_FN static int index(int c, int x, int y) { return (c * Height + y) * Width + x; }
  [[nodiscard]] PIXEL_FN float* corner_of(const auto& patch) const {
    return cells + index(0, patch.x - X0, patch.y - Y0);
  }

  // The stencil's in(dx, dy), for a whole patch.
  template <int W, int H>
  [[nodiscard]] PIXEL_FN auto window(const Patch<W, H>& patch) const {
    return [from = SharedReader(corner_of(patch)), skew = patch.region_x - X0](int dx, int dy) {
      Pixels<W, H, C> pixels;
      UNROLL
      for (int row = 0; row < C * H; ++row) {
        const int first = index(row / H, dx, dy + row % H);
        float* to = &pixels[row / H][row % H * W];
        if constexpr (W == 1) {
          *to = from.one(first);
        } else {
          read_four(from, first, (skew + dx) & 3, to);
        }
      }
      return pixels;
    };
  }

  // Threads four floats apart would fight over banks if they read singly. So each reads the aligned fours
  // that hold its own, and neighbouring taps share them. `skew` is a constant after unrolling.
  PIXEL_FN static void read_four(const SharedReader& from, int first, int skew, float* to) {
    const float4 a = from.four(first - skew);
    const float4 b = from.four(first - skew + (skew > 0 ? 4 : 0));
    to[0] = skew == 0 ? a.x : (skew == 1 ? a.y : (skew == 2 ? a.z : a.w));
    to[1] = skew == 0 ? a.y : (skew == 1 ? a.z : (skew == 2 ? a.w : b.x));
    to[2] = skew == 0 ? a.z : (skew == 1 ? a.w : (skew == 2 ? b.x : b.y));
    to[3] = skew == 0 ? a.w : (skew == 1 ? b.x : (skew == 2 ? b.y : b.z));
  }

  [[nodiscard]] PIXEL_FN auto read(const auto& patch) const { return window(patch)(0, 0); }

  template <int W, int H>
  PIXEL_FN void write(const Patch<W, H>& patch, const Pixels<W, H, C>& pixels) const {
    float* corner = corner_of(patch);
    UNROLL
    for (int row = 0; row < C * H; ++row) {
      float* to = corner + index(row / H, 0, row % H);
      const float* from = &pixels[row / H][row % H * W];
      if constexpr (W == 1) {
        *to = *from;
      } else {
        *reinterpret_cast<float4*>(to) = {from[0], from[1], from[2], from[3]};
      }
    }
  }

  // Beyond the image's edge a stencil must see its border applied to the finished values, not the stages
  // before it evaluated out there. So blocks at the edge go back and fill in the cells within reach of the
  // image.
  template <int Threads, int ReachX, int ReachY>
  PIXEL_FN void apply_border(Border border) const {
    for_each_outer_cell<Threads, ReachX, ReachY>(border, [&](const Patch<1, 1>& outer, Point source) {
      const Patch<1, 1> inner = cell_at(source);
      write(outer, border != Border::zero && holds(inner) ? read(inner) : Pixels<1, 1, C>{});
    });
  }

  // `wrap` needs the far side of the image, which only memory has.
  template <int Threads, int ReachX, int ReachY>
  PIXEL_FN void apply_wrap(auto fetch) const {
    for_each_outer_cell<Threads, ReachX, ReachY>(Border::wrap, [&](const Patch<1, 1>& outer, Point source) {
      write(outer, fetch(Spots<1, 1, 1>{{source.x}, {source.y}}));
    });
  }

  [[nodiscard]] PIXEL_FN Patch<1, 1> cell_at(Point pixel) const {
    return {frame, pixel.x - frame.corner.x, pixel.y - frame.corner.y};
  }
  [[nodiscard]] PIXEL_FN static bool holds(const Patch<1, 1>& cell) {
    return cell.x >= X0 && cell.x < X0 + Width && cell.y >= Y0 && cell.y < Y0 + Height;
  }

  template <int Threads, int ReachX, int ReachY>
  PIXEL_FN void for_each_outer_cell(Border border, auto fill) const {
    const int width = frame.image.width;
    const int height = frame.image.height;
    const int left = frame.corner.x + X0;
    const int top = frame.corner.y + Y0;
    const bool crosses_x = ReachX > 0 && (left < 0 || left + Width > width);
    const bool crosses_y = ReachY > 0 && (top < 0 || top + Height > height);
    if (!crosses_x && !crosses_y) return;

    // The columns beside the image come first, corners included, and then the rows above and below it.
    constexpr unsigned beside = 2 * ReachX * Height;
    const unsigned end = beside + (crosses_y ? 2 * ReachY * Width : 0);
    ROLLED
    for (unsigned i = threadIdx.x + (crosses_x ? 0 : beside); i < end; i += Threads) {
      const auto beyond = [](int k, int reach, int length) {
        return k < reach ? k - reach : length + k - reach;
      };
      const bool is_beside = i + 1 <= beside;
      const Point pixel = is_beside
                              ? Point{beyond(i / Height, ReachX, width), top + static_cast<int>(i % Height)}
                              : Point{left + static_cast<int>((i - beside) % Width),
                                      beyond((i - beside) / Width, ReachY, height)};
      if (!holds(cell_at(pixel)) || (!is_beside && (pixel.x < 0 || pixel.x >= width))) continue;
      fill(cell_at(pixel), Point{fold(border, pixel.x, width), fold(border, pixel.y, height)});
    }
    __syncthreads();
  }
};

}  // namespace kernels
