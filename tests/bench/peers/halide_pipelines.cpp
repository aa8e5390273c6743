// The workloads in Halide, with a few schedules each. It writes one object file for each schedule, and
// lists them on standard output. Usage: halide_pipelines FOLDER TARGET
#include <Halide.h>

#include <cmath>
#include <functional>
#include <iostream>
#include <string>
#include <vector>

namespace {

using Halide::Expr;
using Halide::Func;
using Halide::TailStrategy;
using Halide::Tuple;
using Halide::Var;

// Halide is told the size, and every tile divides it, so that no schedule pays for a ragged edge.
constexpr int width = 3840;
constexpr int height = 2160;

struct Size {
  int width, height;
};

// A block computes a tile, and each of its threads a patch.
struct Schedule {
  Size tile, patch;
  std::vector<Size> stage_patches = {};  // By intermediate stage, which a block keeps in shared memory.
  bool unroll_window = true;
};

// In place of a stage's patch: each thread computes what it needs of that stage by itself.
constexpr Size in_registers{0, 0};

Tuple by_channel(const std::function<Expr(int)>& value) { return {value(0), value(1), value(2)}; }

Expr middle(const Expr& a, const Expr& b, const Expr& c) { return max(min(a, b), min(max(a, b), c)); }

Expr gaussian(float sigma, int radius, const std::function<Expr(int)>& at) {
  const auto bell = [&](int d) { return std::exp(static_cast<float>(-d * d) / (2 * sigma * sigma)); };
  float area = 0;
  for (int d = -radius; d <= radius; ++d) area += bell(d);
  Expr sum = 0.0F;
  for (int d = -radius; d <= radius; ++d) sum += bell(d) / area * at(d);
  return sum;
}

// Catmull-Rom, for output `i` of a line that doubles.
Expr doubled(const Expr& i, const std::function<Expr(Expr)>& at) {
  const float weights[] = {-0.0234375F, 0.2265625F, 0.8671875F, -0.0703125F};
  Expr sum = 0.0F;
  for (int tap = 0; tap < 4; ++tap) {
    sum += select(i % 2 == 0, weights[tap], weights[3 - tap]) * at((i + 1) / 2 - 2 + tap);
  }
  return sum;
}

class Workload {
 public:
  Workload(const std::string& name, const Halide::Target& target)
      : target_(target), source_(name == "upscale" ? Size{width / 2, height / 2} : Size{width, height}) {
    if (name == "tone") finish(tone(by_channel([&](int c) { return channel(input_(x_, y_), c); })));
    if (name == "unsharp") finish(tone(unsharp()));
    if (name == "edges") finish(edges());
    if (name == "denoise") finish(tone(denoise()));
    if (name == "upscale") finish(tone(upscale()));
  }

  void compile(const Schedule& schedule, const std::string& folder, const std::string& function) {
    apply(schedule);
    output_.compile_to_object(folder + "/" + function + ".o", {input_, gamma_}, function, target_);
  }

 private:
  static Expr sample(const Expr& pixel, int c) { return (pixel >> (8 * c)) & 255; }
  static Expr to_unit(const Expr& value) { return Halide::cast<float>(value) * (1.0F / 255); }
  static Expr channel(const Expr& pixel, int c) { return to_unit(sample(pixel, c)); }

  Expr pixel_at(const Expr& x, const Expr& y) {
    return input_(clamp(x, 0, source_.width - 1), clamp(y, 0, source_.height - 1));
  }

  // Halide's own fast forms are polynomials. These reach the GPU's approximate instructions, as the lab does.
  [[nodiscard]] Expr quick(const std::string& function, const std::vector<Expr>& arguments) const {
    using Halide::Internal::Call;
    const std::string name = target_.has_gpu_feature() ? "__nv_fast_" + function + "f" : function + "_f32";
    return Call::make(Halide::Float(32), name, arguments, Call::PureExtern);
  }

  Tuple tone(const Tuple& in) {
    return by_channel(
        [&](int c) { return (quick("pow", {max(in[c] * 1.1F, 0.0F), gamma_}) - 0.5F) * 1.2F + 0.5F; });
  }

  template <class Value>
  Func stage(const Value& value) {
    Func func;
    func(x_, y_) = value;
    return stages_.emplace_back(func);
  }

  Tuple unsharp() {
    Func down = stage(by_channel(
        [&](int c) { return gaussian(2, 6, [&](int d) { return channel(pixel_at(x_, y_ + d), c); }); }));
    return by_channel([&](int c) {
      return 2 * channel(input_(x_, y_), c) -
             gaussian(2, 6, [&](int d) { return Expr(down(x_ + d, y_)[c]); });
    });
  }

  Tuple edges() {
    Func down = stage(gaussian(1, 2, [&](int d) {
      const Expr pixel = pixel_at(x_, y_ + d);
      return 0.2126F * channel(pixel, 0) + 0.7152F * channel(pixel, 1) + 0.0722F * channel(pixel, 2);
    }));
    Func soft = stage(gaussian(1, 2, [&](int d) { return Expr(down(x_ + d, y_)); }));
    // Selects keep the border right. Clamped positions would too, but neighbours could then share no loads.
    const auto row = [&](int dy, bool slope) {
      const Expr centre = soft(x_, y_ + dy);
      const Expr left = select(x_ > 0, soft(x_ - 1, y_ + dy), centre);
      const Expr right = select(x_ < width - 1, soft(x_ + 1, y_ + dy), centre);
      return slope ? right - left : left + 2 * centre + right;
    };
    const auto above = [&](bool slope) { return select(y_ > 0, row(-1, slope), row(0, slope)); };
    const auto below = [&](bool slope) { return select(y_ < height - 1, row(1, slope), row(0, slope)); };
    const Expr gx = above(true) + 2 * row(0, true) + below(true);
    const Expr gy = below(false) - above(false);
    const Expr square = gx * gx + gy * gy;
    return by_channel([&](int) { return square * fast_inverse_sqrt(square + 1e-20F); });
  }

  Expr median(const Expr& x, const Expr& y, int c) {
    Expr low[3];
    Expr mid[3];
    Expr high[3];
    for (int i = 0; i < 3; ++i) {
      const auto at = [&](int dx) { return sample(pixel_at(x + dx, y + i - 1), c); };
      low[i] = min(at(-1), at(0), at(1));
      mid[i] = middle(at(-1), at(0), at(1));
      high[i] = max(at(-1), at(0), at(1));
    }
    return to_unit(
        middle(max(low[0], low[1], low[2]), middle(mid[0], mid[1], mid[2]), min(high[0], high[1], high[2])));
  }

  Tuple denoise() {
    // The stage holds its own border, so the 49 taps after it clamp nothing.
    Func clean = stage(
        by_channel([&](int c) { return median(clamp(x_, 0, width - 1), clamp(y_, 0, height - 1), c); }));
    const Var dx;
    const Var dy;
    const Tuple step = by_channel([&](int c) { return clean(x_ + dx, y_ + dy)[c] - clean(x_, y_)[c]; });
    const Expr colour2 = step[0] * step[0] + step[1] * step[1] + step[2] * step[2];
    const Expr space2 = Halide::cast<float>(dx * dx + dy * dy);
    // The weight is a stage of its own, or each of the four sums would compute it again. The centre's is
    // spelled out, or Halide would move that call to the host, which has no such function.
    const Expr falloff = quick("exp", {colour2 * -50.0F - space2 * 0.125F});
    weight_(x_, y_, dx, dy) = select(dx == 0 && dy == 0, 1.0F, falloff);
    const Expr weight = weight_(x_, y_, window_.x, window_.y);
    const Tuple near = clean(x_ + window_.x, y_ + window_.y);
    sums_(x_, y_) = Tuple(0.0F, 0.0F, 0.0F, 0.0F);
    sums_(x_, y_) += Tuple(near[0] * weight, near[1] * weight, near[2] * weight, weight);
    const Expr scale = target_.has_gpu_feature() ? fast_inverse(sums_(x_, y_)[3]) : 1 / sums_(x_, y_)[3];
    return by_channel([&](int c) { return sums_(x_, y_)[c] * scale; });
  }

  Tuple upscale() {
    Func across = stage(by_channel(
        [&](int c) { return doubled(x_, [&](const Expr& x) { return channel(pixel_at(x, y_), c); }); }));
    return by_channel(
        [&](int c) { return doubled(y_, [&](const Expr& y) { return Expr(across(x_, y)[c]); }); });
  }

  void finish(const Tuple& colour) {
    const auto byte = [&](int c) {
      // Adding 2^23 rounds into the lowest bits, which is quicker than a conversion.
      const Expr rounded = clamp(colour[c], 0.0F, 1.0F) * 255 + 0x1p23F;
      return (Halide::reinterpret<uint32_t>(rounded) & 255) << (8 * c);
    };
    output_(x_, y_) = byte(0) | byte(1) | byte(2) | Expr(0xff000000U);
    const auto fix = [](Halide::OutputImageParam image, Size size) {
      image.dim(0).set_bounds(0, size.width).dim(1).set_bounds(0, size.height).set_stride(size.width);
      image.set_host_alignment(16);
    };
    fix(input_, source_);
    fix(output_.output_buffer(), {width, height});
  }

  // Cuts a stage into unrolled patches, and leaves `thread_` running over them.
  void cut_into_patches(Func& func, Size patch) {
    const Var across;
    const Var down;
    func.tile(x_, y_, across, down, patch.width, patch.height, TailStrategy::RoundUp).unroll(down);
    func.fuse(x_, y_, thread_);
    // Four pixels side by side make one 16-byte store.
    if (patch.width == 4 && stages_.empty()) {
      func.vectorize(across);
    } else {
      func.unroll(across);
    }
  }

  void apply(const Schedule& schedule) {
    const auto& [tile, patch, stage_patches, unroll_window] = schedule;
    const int threads = tile.width / patch.width * (tile.height / patch.height);
    const Var column;
    const Var row;
    output_.tile(x_, y_, column, row, x_, y_, tile.width, tile.height, TailStrategy::RoundUp);
    cut_into_patches(output_, patch);
    if (target_.has_gpu_feature()) output_.gpu_blocks(column, row).gpu_threads(thread_);

    for (size_t i = 0; i < stages_.size(); ++i) {
      Func& func = stages_[i];
      if (stage_patches.at(i).width == in_registers.width) {
        func.compute_at(output_, thread_).unroll(x_).unroll(y_);
        continue;
      }
      // With its apron the stage has more patches than the block has threads, so they take turns.
      const Var turn;
      cut_into_patches(func.compute_at(output_, column), stage_patches[i]);
      func.split(thread_, turn, thread_, threads, TailStrategy::GuardWithIf).reorder(turn, thread_);
      if (target_.has_gpu_feature()) func.gpu_threads(thread_);
    }

    if (sums_.defined()) {
      // The patch, one pixel wide, is the innermost loop, so that its pixels share the loads of a column.
      sums_.compute_at(output_, thread_).unroll(y_);
      sums_.update().reorder(x_, y_, window_.y, window_.x).unroll(y_).unroll(window_.y);
      weight_.compute_at(sums_, x_);
      if (unroll_window) sums_.update().unroll(window_.x);
    }
  }

  Halide::Target target_;
  Size source_;
  Halide::ImageParam input_{Halide::UInt(32), 2};
  Halide::Param<float> gamma_;
  Var x_, y_, thread_;
  Halide::RDom window_{-3, 7, -3, 7};
  std::vector<Func> stages_;
  Func weight_, sums_, output_;
};

const std::vector<std::pair<std::string, std::vector<Schedule>>> schedules{
    {"tone", {{{256, 4}, {4, 1}}, {{128, 16}, {4, 2}}, {{64, 16}, {1, 4}}, {{32, 48}, {1, 8}}}},
    {"unsharp",
     {{{64, 24}, {1, 6}, {{1, 8}}},
      {{64, 24}, {2, 3}, {{1, 8}}},
      {{64, 16}, {4, 1}, {{1, 8}}},
      {{128, 24}, {2, 4}, {{1, 12}}},
      {{128, 16}, {4, 2}, {{1, 16}}},
      {{96, 24}, {3, 3}, {{1, 12}}}}},
    {"edges",
     {{{64, 24}, {1, 6}, {{1, 9}, {1, 7}}},
      {{32, 48}, {1, 8}, {{1, 10}, {1, 10}}},
      {{120, 24}, {3, 4}, {{1, 13}, in_registers}},
      {{120, 30}, {2, 6}, {{1, 16}, in_registers}},
      {{120, 30}, {4, 5}, {{1, 16}, in_registers}}}},
    {"denoise",
     {{{32, 24}, {1, 3}, {{1, 1}}},
      {{32, 48}, {1, 4}, {{1, 1}}},
      {{32, 48}, {1, 6}, {{1, 1}}, false},
      {{64, 24}, {1, 4}, {{1, 1}}, false},
      {{64, 16}, {1, 2}, {{1, 1}}}}},
    {"upscale",
     {{{128, 16}, {2, 4}, {in_registers}},
      {{64, 48}, {2, 8}, {in_registers}},
      {{128, 16}, {4, 4}, {in_registers}},
      {{64, 24}, {1, 6}, {{2, 1}}},
      {{64, 48}, {2, 8}, {{4, 1}}}}},
};

std::string text_of(Size size) { return std::to_string(size.width) + "x" + std::to_string(size.height); }

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 3) {
    std::cerr << "usage: halide_pipelines FOLDER TARGET\n";
    return 2;
  }
  const std::string folder = argv[1];
  const Halide::Target target(argv[2]);
  Halide::compile_standalone_runtime(folder + "/runtime.o", target);
  for (const auto& [name, list] : schedules) {
    for (size_t i = 0; i < list.size(); ++i) {
      const std::string function = name + "_" + std::to_string(i);
      Workload(name, target.with_feature(Halide::Target::NoRuntime)).compile(list[i], folder, function);
      std::cout << function << " tile " << text_of(list[i].tile) << ", patch " << text_of(list[i].patch)
                << '\n';
    }
  }
  return 0;
} catch (const Halide::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
