// Runs a filter's own lower() and prepare() at launch, as the lab does after an edit. Each stage that the
// filter asks for lands in the next of a list of slots, which is what the kernels were compiled for.
#pragma once

#include <optional>
#include <tuple>
#include <type_traits>

#include "compiler/alpha_rule.hpp"
#include "core/geometry.hpp"
#include "export/runtime/launching.hpp"
#include "lib/filter.hpp"

namespace kernels {

// What flows along a wire. Its colour and its alpha are numbers, which only tell values apart.
struct Picture {
  int colour;
  std::optional<int> alpha;
  int width, height, channels, bits;

  [[nodiscard]] Extent size() const { return {width, height}; }
};

inline Picture picture(int colour, std::optional<int> alpha, Extent size, int channels, int bits) {
  return {colour, alpha, size.width, size.height, channels, bits};
}

// For a stage that takes no values.
template <int Channels>
struct PlainSlot {
  static constexpr int channels = Channels;
  Extent size;

  bool take(const auto& /*definition*/) { return true; }
};

template <class Math, int Channels, int TableSize = 0>
struct MathSlot : PlainSlot<Channels> {
  Math math;
  float table[TableSize > 0 ? TableSize : 1];

  bool take(const auto& /*other*/) { return false; }
  bool take(const Math& definition) {
    math = definition;
    if constexpr (requires { math.prepare(); }) math.prepare();
    if constexpr (TableSize > 0) {
      if (math.table_size() != TableSize) return false;
      math.fill_table(table);
    }
    return true;
  }
};

// The `add` of a filter's lower().
template <class... Slots>
class Replay {
 public:
  explicit Replay(Slots&... slots) : slots_(slots...) {}

  // Whether the filter asked for just the stages that there are slots for.
  [[nodiscard]] bool matches() const { return matches_ && taken_ == static_cast<int>(sizeof...(Slots)); }

  template <class Definition, class... Others>
  Picture operator()(const Definition& definition, const Picture& first, const Others&... others) {
    return fuselab::AlphaRule::follow(*this, definition, first, others...);
  }

  template <class Definition>
  Picture operator()(const Definition& definition) {
    return apply(definition);
  }

  template <class Definition>
  Picture sized(fuselab::Size size, const Definition& definition, const auto&... /*inputs*/) {
    Picture result{first_new_value + taken_, {}, size.width, size.height, 1, 32};
    int index = 0;
    const auto offer = [&](auto& slot) {
      if (index++ != taken_) return;
      slot.size = result.size();
      result.channels = slot.channels;
      matches_ = matches_ && size.width > 0 && size.height > 0 && slot.take(definition);
    };
    std::apply([&](auto&... slot) { (offer(slot), ...); }, slots_);
    ++taken_;
    return result;
  }

  static Picture planes(const Picture& in) { return in; }  // Only a pass asks for them.
  static Picture colour_of(const Picture& in) {
    return picture(in.colour, {}, in.size(), in.channels, in.bits);
  }
  Picture alpha_of(const Picture& in) {
    return in.alpha ? picture(*in.alpha, {}, in.size(), 1, in.bits) : plain(in.size());
  }
  static Picture with_alpha(const Picture& colour, const Picture& alpha) {
    return picture(colour.colour, alpha.colour, colour.size(), colour.channels, colour.bits);
  }

 private:
  friend struct fuselab::AlphaRule;

  static constexpr int first_new_value = 1 << 20;
  struct NoValues {};

  Picture plain(Extent size) { return sized({size.width, size.height}, NoValues{}); }
  Picture weighed(const Picture& in) { return plain(alpha_of(in).size()); }
  Picture unweighed(const Picture& weighted, const Picture& alpha) {
    return with_alpha(plain(weighted.size()), alpha);
  }
  static Picture with_alpha_of(Picture colour, const Picture& source) {
    colour.alpha = colour.size() == source.size() ? source.alpha : std::nullopt;
    return colour;
  }
  static Picture first_of(const Picture& first, const auto&... /*others*/) { return first; }

  template <class Definition, class... Inputs>
  Picture apply(const Definition& definition, const Inputs&... inputs) {
    if constexpr (requires { definition.lower(*this, inputs...); }) {
      return definition.lower(*this, inputs...);
    } else if constexpr (requires { Definition::title; }) {  // A whole-image pass.
      matches_ = false;
      return plain({1, 1});
    } else {
      Picture shape = first_of(inputs...);
      if constexpr (requires { definition.access().taps; })
        (definition.access().axis == Axis::across ? shape.width : shape.height) = definition.access().length;
      return sized({shape.width, shape.height}, definition);
    }
  }

  std::tuple<Slots&...> slots_;
  int taken_ = 0;
  bool matches_ = true;
};

}  // namespace kernels
