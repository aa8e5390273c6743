#include "reference.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

namespace fuselab::reference {
namespace {

using PlaneFilter = std::function<Plane(const Plane&)>;

// Walks back into the line, one reflection or one period at a time.
int bring_inside(int i, int n, const std::string& border) {
  if (i >= 0 && i < n) return i;
  if (border == "clamp") return std::clamp(i, 0, n - 1);
  const bool wraps = border == "wrap";
  while (i < 0 || i >= n) {
    if (wraps) {
      i += i < 0 ? n : -n;
    } else {
      i = i < 0 ? -1 - i : 2 * n - 1 - i;
    }
  }
  return i;
}

Plane combine(const Plane& a, const Plane& b, const std::function<double(double, double)>& value) {
  return {a.size, [&](int x, int y) { return value(a.at(x, y), b.at(x, y)); }};
}

Picture combine_colours(const Picture& a, const Picture& b,
                        const std::function<double(double, double)>& value) {
  Picture out{{}, a.alpha};
  for (size_t c = 0; c < std::max(a.colour.size(), b.colour.size()); ++c) {
    out.colour.push_back(combine(a.colour[c % a.colour.size()], b.colour[c % b.colour.size()], value));
  }
  return out;
}

Picture on_each_colour(Picture picture, const PlaneFilter& filter) {
  for (Plane& plane : picture.colour) plane = filter(plane);
  return picture;
}

Picture weighted_by_alpha(const Picture& in, const PlaneFilter& filter) {
  if (!in.alpha) return on_each_colour(in, filter);
  const Plane& before = *in.alpha;
  const Plane after = filter(before);
  return on_each_colour({in.colour, after}, [&](const Plane& plane) {
    return combine(filter(combine(plane, before, std::multiplies{})), after,
                   [](double colour, double alpha) { return alpha == 0 ? 0 : colour / alpha; });
  });
}

struct Weight {
  int source;
  double value;
};
using LineWeights = std::function<std::vector<Weight>(int output)>;

// Filters each row to `length` values, and makes the rows columns. Done twice, it filters both ways.
Plane filter_rows_and_turn(const Plane& in, int length, const LineWeights& weights_of,
                           const std::string& border) {
  std::vector<std::vector<Weight>> weights(length);
  for (int i = 0; i < length; ++i) weights[i] = weights_of(i);
  return {{in.size.height, length}, [&](int row, int i) {
            double sum = 0;
            double total = 0;
            for (const Weight& weight : weights[i]) {
              sum += weight.value * in.at(weight.source, row, border);
              total += weight.value;
            }
            return sum / total;
          }};
}

Picture blur(const Picture& in, int radius, const std::function<double(int)>& profile,
             const std::string& border) {
  const auto weights = [&](int i) {
    std::vector<Weight> list;
    for (int d = -radius; d <= radius; ++d) list.push_back({i + d, profile(d)});
    return list;
  };
  const auto pass = [&](const Plane& plane) {
    return filter_rows_and_turn(plane, plane.size.width, weights, border);
  };
  return weighted_by_alpha(in, [&](const Plane& plane) { return pass(pass(plane)); });
}

double interpolation_kernel(const std::string& method, double distance) {
  const double d = std::abs(distance);
  if (method == "bilinear") return std::max(0.0, 1 - d);
  if (method == "bicubic") {
    if (d <= 1) return 1.5 * d * d * d - 2.5 * d * d + 1;
    return d < 2 ? -0.5 * d * d * d + 2.5 * d * d - 4 * d + 2 : 0;
  }
  const auto sinc = [](double t) {
    return t == 0 ? 1 : std::sin(std::numbers::pi * t) / (std::numbers::pi * t);
  };
  return d < 3 ? sinc(d) * sinc(d / 3) : 0;
}

std::vector<Weight> resize_weights(int i, int from, int to, const std::string& method, bool centred) {
  if (method == "nearest") return {{(2 * i * from + (centred ? from : to)) / (2 * to), 1}};
  const double step = 1.0 * from / to;
  const double position = centred ? (i + 0.5) * step - 0.5 : i * step;
  const double stretch = std::max(1.0, step);
  std::vector<Weight> list;
  for (auto source = static_cast<int>(position - 3 * stretch) - 1; source <= position + 3 * stretch;
       ++source) {
    list.push_back({source, interpolation_kernel(method, (source - position) / stretch)});
  }
  return list;
}

}  // namespace

Plane::Plane(Size plane_size, const std::function<double(int x, int y)>& value) : size(plane_size) {
  for (int y = 0; y < size.height; ++y) {
    for (int x = 0; x < size.width; ++x) values.push_back(value(x, y));
  }
}

double Plane::at(int x, int y, const std::string& border) const {
  if (x >= 0 && x < size.width && y >= 0 && y < size.height) return at(x, y);
  return border == "zero" ? 0 : at(bring_inside(x, size.width, border), bring_inside(y, size.height, border));
}

Picture picture_of(const Image& image) {
  const auto plane = [&](int sample) {
    return Plane(image.size(), [&](int x, int y) { return image.at(x, y, sample); });
  };
  Picture picture;
  for (int c = 0; c < image.info().colour_channels(); ++c) picture.colour.push_back(plane(c));
  if (image.info().has_alpha()) picture.alpha = plane(image.info().samples() - 1);
  return picture;
}

double largest_error(const Picture& a, const Picture& b) {
  constexpr double infinite = std::numeric_limits<double>::infinity();
  if (a.colour.size() != b.colour.size() || a.alpha.has_value() != b.alpha.has_value()) return infinite;
  if (a.colour[0].size != b.colour[0].size) return infinite;
  double largest = 0;
  const auto compare = [&](const Plane& p, const Plane& q) {
    for (const double error : combine(p, q, std::minus{}).values) {
      largest = std::isnan(error) ? infinite : std::max(largest, std::abs(error));
    }
  };
  for (size_t c = 0; c < a.colour.size(); ++c) compare(a.colour[c], b.colour[c]);
  if (a.alpha && b.alpha) compare(*a.alpha, *b.alpha);
  return largest;
}

Picture map_values(const Picture& in, const std::function<double(double)>& curve) {
  return combine_colours(in, in, [&](double v, double) { return curve(v); });
}

Picture luma(const Picture& in) {
  if (in.colour.size() == 1) return in;
  const Plane grey(in.colour[0].size, [&](int x, int y) {
    return 0.2126 * in.colour[0].at(x, y) + 0.7152 * in.colour[1].at(x, y) + 0.0722 * in.colour[2].at(x, y);
  });
  return {{grey}, in.alpha};
}

Picture mix(const Picture& a, const Picture& b, double amount) {
  const auto blend = [&](double u, double v) { return u + (v - u) * amount; };
  Picture out = combine_colours(a, b, blend);
  const Plane opaque(a.colour[0].size, [](int, int) { return 1; });
  if (a.alpha || b.alpha) out.alpha = combine(a.alpha.value_or(opaque), b.alpha.value_or(opaque), blend);
  return out;
}

Picture difference(const Picture& a, const Picture& b) {
  return combine_colours(a, b, [](double u, double v) { return std::abs(u - v); });
}

Picture box(const Picture& in, int radius, const std::string& border) {
  return blur(in, radius, [](int) { return 1; }, border);
}

Picture gaussian(const Picture& in, double sigma, int radius, const std::string& border) {
  return blur(in, radius, [&](int d) { return std::exp(-d * d / (2 * sigma * sigma)); }, border);
}

Picture unsharp(const Picture& in, double sigma, int radius, double amount, const std::string& border) {
  return combine_colours(in, gaussian(in, sigma, radius, border),
                         [&](double v, double soft) { return v + amount * (v - soft); });
}

Picture sobel(const Picture& in, const std::string& border) {
  return on_each_colour(in, [&](const Plane& plane) {
    return Plane(plane.size, [&](int x, int y) {
      double gx = 0;
      double gy = 0;
      for (int d = -1; d <= 1; ++d) {
        const int tap = d == 0 ? 2 : 1;
        gx += tap * (plane.at(x + 1, y + d, border) - plane.at(x - 1, y + d, border));
        gy += tap * (plane.at(x + d, y + 1, border) - plane.at(x + d, y - 1, border));
      }
      return std::hypot(gx, gy);
    });
  });
}

Picture median(const Picture& in, int radius, const std::string& border) {
  return on_each_colour(in, [&](const Plane& plane) {
    return Plane(plane.size, [&](int x, int y) {
      std::vector<double> window;
      for (int dy = -radius; dy <= radius; ++dy) {
        for (int dx = -radius; dx <= radius; ++dx) window.push_back(plane.at(x + dx, y + dy, border));
      }
      std::ranges::sort(window);
      return window[window.size() / 2];
    });
  });
}

Picture bilateral(const Picture& in, int radius, double sigma_space, double sigma_range,
                  const std::string& border) {
  const auto weight = [&](int x, int y, int dx, int dy) {
    double colour2 = 0;
    for (const Plane& plane : in.colour)
      colour2 += std::pow(plane.at(x + dx, y + dy, border) - plane.at(x, y), 2);
    return std::exp(-(dx * dx + dy * dy) / (2 * sigma_space * sigma_space) -
                    colour2 / (2 * sigma_range * sigma_range));
  };
  return on_each_colour(in, [&](const Plane& plane) {
    return Plane(plane.size, [&](int x, int y) {
      double sum = 0;
      double total = 0;
      for (int dy = -radius; dy <= radius; ++dy) {
        for (int dx = -radius; dx <= radius; ++dx) {
          const double w = weight(x, y, dx, dy);
          sum += w * plane.at(x + dx, y + dy, border);
          total += w;
        }
      }
      return sum / total;
    });
  });
}

Picture resize(const Picture& in, Size size, const std::string& method, const std::string& align,
               const std::string& border) {
  const auto pass = [&](const Plane& plane, int length) {
    const auto weights = [&](int i) {
      return resize_weights(i, plane.size.width, length, method, align == "center");
    };
    return filter_rows_and_turn(plane, length, weights, border);
  };
  const auto filter = [&](const Plane& plane) { return pass(pass(plane, size.width), size.height); };
  return weighted_by_alpha(in, filter);
}

}  // namespace fuselab::reference
