// Reads a filter's entry in the catalog from its struct, for built-in filters and the user's alike.
#pragma once

#include <array>
#include <charconv>
#include <type_traits>

#include "graph/catalog.hpp"
#include "lib/description.hpp"

namespace fuselab {
// Sorted by name.
std::span<const FilterSpec> built_in_filters();
}  // namespace fuselab

namespace fuselab::description {

inline const char* name_of(kernels::Category category) {
  constexpr std::array names{"source", "tone",    "colour",   "combine",   "blur",   "detail",
                             "noise",  "denoise", "geometry", "frequency", "measure"};
  return names.at(static_cast<size_t>(category));
}

// The double that prints as the float does: 0.1, not 0.10000000149.
inline double widen(float value) {
  std::array<char, 32> text{};
  double wide = 0;
  std::from_chars(text.data(), std::to_chars(text.data(), text.data() + text.size(), value).ptr, wide);
  return wide;
}

inline ParamSpec number_param(const char* name, const char* help, ParamKind kind, double value,
                              kernels::Range range) {
  return {name, help, kind, value, range.min, range.max, range.low, range.high, range.logarithmic, {}, {}};
}

inline ParamSpec choice_param(std::string_view name, const char* help, int value, kernels::Choice choice) {
  ParamSpec param;
  param.name = name;
  param.help = help;
  param.kind = ParamKind::choice;
  for (std::string_view rest = choice.names; !rest.empty();) {
    const std::string_view word = rest.substr(0, rest.find(' '));
    if (!word.empty()) param.choices.emplace_back(word);
    rest.remove_prefix(word.empty() ? 1 : word.size());
  }
  param.default_value = param.choices.at(value);
  return param;
}

inline ParamSpec text_param(const char* name, const char* help, const std::string& value,
                            const kernels::Text& text) {
  ParamSpec param;
  param.name = name;
  param.help = help;
  param.kind = ParamKind::text;
  param.default_value = value;
  param.text = text;
  return param;
}

// A gather has a border only if it says so: many read no neighbours.
template <class Filter>
concept ReadsWindow = requires(const Filter& filter) { filter.access().radius_x; };

template <class Filter>
FilterSpec describe() {
  constexpr kernels::Info info = Filter::info;
  FilterSpec spec{info.name,    name_of(info.category), info.help,          info.inputs,
                  {},           info.tolerance,         info.outlier_share, info.formula,
                  info.resizes, info.adds_colour,       info.uses_position, info.optional_inputs};

  const Filter defaults{};
  auto collect = [&]<class T>(T Filter::* member, const char* name, const auto& domain, const char* help) {
    if constexpr (std::is_enum_v<T>) {
      spec.params.push_back(choice_param(name, help, static_cast<int>(defaults.*member), domain));
    } else if constexpr (std::is_same_v<T, std::string>) {
      spec.params.push_back(text_param(name, help, defaults.*member, domain));
    } else if constexpr (std::is_integral_v<T>) {
      spec.params.push_back(number_param(name, help, ParamKind::integer, defaults.*member, domain));
    } else {
      spec.params.push_back(number_param(name, help, ParamKind::real, widen(defaults.*member), domain));
    }
  };
  if constexpr (requires { Filter::describe(collect); }) Filter::describe(collect);

  if (info.has_border || ReadsWindow<Filter>) {
    spec.params.push_back(
        choice_param(border_param, "What lies beyond the image's edge.", 0, {"clamp mirror wrap zero"}));
  }
  return spec;
}

}  // namespace fuselab::description
