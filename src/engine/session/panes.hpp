// The two pictures that the viewer compares, and what it shows of them.
#pragma once

#include <array>

namespace fuselab {

enum class Pane { a, b };

// B first: it is the picture that is being worked on.
inline constexpr std::array both_panes{Pane::b, Pane::a};

enum class ShownChannel { all, red, green, blue, alpha, luma };

constexpr const char* letter_of(Pane pane) { return pane == Pane::a ? "A" : "B"; }

template <class Value>
struct PerPane {
  Value a{}, b{};

  Value& operator[](Pane pane) { return pane == Pane::a ? a : b; }
  const Value& operator[](Pane pane) const { return pane == Pane::a ? a : b; }
  bool operator==(const PerPane&) const = default;
};

}  // namespace fuselab
