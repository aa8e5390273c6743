// The filters' definitions as plain loops over doubles. They share no code with kernels/.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/image.hpp"

namespace fuselab::reference {

struct Plane {
  Size size;
  std::vector<double> values;

  Plane(Size plane_size, const std::function<double(int x, int y)>& value);
  [[nodiscard]] double at(int x, int y) const { return values[static_cast<size_t>(y) * size.width + x]; }
  // Any position, inside the plane or not.
  [[nodiscard]] double at(int x, int y, const std::string& border) const;
};

struct Picture {
  std::vector<Plane> colour;
  std::optional<Plane> alpha;
};

Picture picture_of(const Image& image);
// Infinite if the two differ in shape, or if either holds a NaN.
double largest_error(const Picture& a, const Picture& b);

Picture map_values(const Picture& in, const std::function<double(double)>& curve);
Picture luma(const Picture& in);
Picture mix(const Picture& a, const Picture& b, double amount);
Picture difference(const Picture& a, const Picture& b);

Picture box(const Picture& in, int radius, const std::string& border);
Picture gaussian(const Picture& in, double sigma, int radius, const std::string& border);
Picture unsharp(const Picture& in, double sigma, int radius, double amount, const std::string& border);
Picture sobel(const Picture& in, const std::string& border);
Picture median(const Picture& in, int radius, const std::string& border);
Picture bilateral(const Picture& in, int radius, double sigma_space, double sigma_range,
                  const std::string& border);
Picture resize(const Picture& in, Size size, const std::string& method, const std::string& align,
               const std::string& border);

}  // namespace fuselab::reference
