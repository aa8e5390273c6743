// Which stages a filter's alpha() asks for, and in which order. The lab and exported files both follow it.
#pragma once

#include "lib/description.hpp"

namespace fuselab {

struct AlphaRule {
  // `add` makes the stages, and has this struct as a friend.
  template <class Add, class Definition, class Picture, class... Others>
  static Picture follow(Add& add, const Definition& definition, const Picture& first,
                        const Others&... others) {
    using kernels::Alpha;
    Alpha rule = Alpha::keep;
    if constexpr (requires { definition.alpha(); }) rule = definition.alpha();
    if (rule == Alpha::own) return add.apply(definition, first, others...);
    if (rule == Alpha::keep || !(first.alpha || ... || others.alpha))
      return add.with_alpha_of(add.apply(definition, first, others...), first);

    const Picture alpha = add.apply(definition, add.alpha_of(first), add.alpha_of(others)...);
    if (rule == Alpha::compute)
      return add.with_alpha(add.apply(definition, add.colour_of(first), add.colour_of(others)...), alpha);
    if (alpha.colour == first.alpha) return first;  // At these settings the filter does nothing.
    return add.unweighed(add.apply(definition, add.weighed(first), add.weighed(others)...), alpha);
  }
};

}  // namespace fuselab
