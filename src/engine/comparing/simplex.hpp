// The downhill simplex of Nelder and Mead. It only compares costs, so it copes with steps and with points
// that have no score.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

namespace fuselab {

// Searches the cube from 0 to 1, until the simplex is narrower than `tolerance`. Returns its best corner.
template <class CostOf>
std::vector<double> descend_simplex(const CostOf& cost_of, const std::vector<double>& start, double step,
                                    double tolerance) {
  using Point = std::vector<double>;
  struct Corner {
    Point at;
    decltype(cost_of(start)) cost;
  };
  const size_t n = start.size();
  const auto between = [&](Point from, const Point& to, double share) {
    for (size_t i = 0; i < n; ++i) from[i] = std::clamp(std::lerp(from[i], to[i], share), 0.0, 1.0);
    return Corner{from, cost_of(from)};
  };

  std::vector<Corner> corners{{start, cost_of(start)}};
  for (size_t i = 0; i < n; ++i) {
    Point at = start;
    at[i] += at[i] + step <= 1 ? step : -step;
    corners.push_back({at, cost_of(at)});
  }

  const size_t most_rounds = 100 * n;
  for (size_t round = 0;; ++round) {
    std::ranges::stable_sort(corners, {}, &Corner::cost);
    Point centre(n);
    double width = 0;
    for (size_t k = 0; k < n; ++k) {
      for (size_t i = 0; i < n; ++i) {
        centre[i] += corners[k].at[i] / static_cast<double>(n);
        width = std::max(width, std::abs(corners[k + 1].at[i] - corners[0].at[i]));
      }
    }
    if (width < tolerance || round == most_rounds) return corners[0].at;

    Corner& worst = corners[n];
    const Corner mirrored = between(centre, worst.at, -1);
    if (mirrored.cost < corners[0].cost) {
      const Corner further = between(centre, worst.at, -2);
      worst = further.cost < mirrored.cost ? further : mirrored;
    } else if (mirrored.cost < corners[n - 1].cost) {
      worst = mirrored;
    } else if (const Corner nearer = between(centre, worst.at, mirrored.cost < worst.cost ? -0.5 : 0.5);
               nearer.cost < std::min(mirrored.cost, worst.cost)) {
      worst = nearer;
    } else {
      for (size_t k = 1; k <= n; ++k) corners[k] = between(corners[0].at, corners[k].at, 0.5);
    }
  }
}

}  // namespace fuselab
