// Reads names and values leniently, and words the complaints about the rest.
#include "graph/spelling.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "core/error.hpp"
#include "core/text.hpp"
#include "graph/user_filters.hpp"

namespace fuselab {
namespace {

std::vector<std::string> names_of(const auto& specs) {
  std::vector<std::string> names;
  names.reserve(specs.size());
  for (const auto& spec : specs) names.push_back(spec.name);
  return names;
}

bool is_choice(const ParamSpec& param, const std::string& name) {
  return std::ranges::find(param.choices, name) != param.choices.end();
}

std::string bad_choice_message(const ParamSpec& param, const std::string& typed) {
  return param.name + " cannot be " + in_quotes(typed) + "; did you mean " +
         in_quotes(nearest_name(typed, param.choices)) + "? The choices are " + joined(param.choices);
}

std::string not_a_number_message(const ParamSpec& param, std::string typed) {
  const std::string message = param.name + " must be a number, not " + in_quotes(typed);
  std::ranges::replace(typed, ',', '.');
  return parse_number(typed) ? message + "; write decimals with a point, and thousands with no mark"
                             : message;
}

std::string bad_text_message(const ParamSpec& param, const std::string& text) {
  try {
    if (param.text.check != nullptr) param.text.check(text);
  } catch (const Error& error) {
    return param.name + ": " + error.what();
  }
  return "";
}

}  // namespace

ParamValue plain_value(const ParamSpec& param, const ParamValue& typed) {
  const auto* text = std::get_if<std::string>(&typed);
  if (param.kind == ParamKind::text) return format_value(typed);
  if (text == nullptr) return typed;
  if (param.kind == ParamKind::choice) {
    if (std::string name = plain_name(*text); is_choice(param, name)) return name;
  } else if (const auto number = parse_number(*text)) {
    return *number;
  }
  return typed;
}

std::string format_value(const ParamValue& value) {
  const auto* number = std::get_if<double>(&value);
  return number != nullptr ? format_number(*number) : std::get<std::string>(value);
}

std::string unknown_filter_message(std::string_view name) {
  for (const FilterMistake& mistake : user_filters().mistakes) {
    if (mistake.file.stem() == name)
      return "the filter " + in_quotes(name) + " from --filters did not load; see " + mistake.place();
  }
  return "there is no filter " + in_quotes(name) + "; did you mean " +
         in_quotes(nearest_name(name, names_of(catalog()))) +
         "? Load a filter of your own with --filters DIR";
}

std::string unknown_param_message(const FilterSpec& filter, std::string_view name) {
  const std::string message = filter.name + " has no parameter " + in_quotes(name);
  if (filter.params.empty()) return message + ", nor any other";
  const std::vector<std::string> names = names_of(filter.params);
  return message + "; did you mean " + in_quotes(nearest_name(name, names)) + "? It has " + joined(names);
}

std::string bad_value_message(const ParamSpec& param, const ParamValue& value) {
  if (param.kind == ParamKind::text) return bad_text_message(param, format_value(value));
  if (param.kind == ParamKind::choice) {
    const std::string typed = format_value(value);
    return is_choice(param, typed) ? "" : bad_choice_message(param, typed);
  }
  const auto* number = std::get_if<double>(&value);
  if (number == nullptr) return not_a_number_message(param, std::get<std::string>(value));
  // Filters hold floats, so a limit of 0.1 is met by whatever rounds to the same float.
  const bool in_range =
      (*number >= param.min || static_cast<float>(*number) == static_cast<float>(param.min)) &&
      (*number <= param.max || static_cast<float>(*number) == static_cast<float>(param.max));
  if (!in_range) {
    return param.name + " must be from " + format_number(param.min) + " to " + format_number(param.max) +
           ", not " + format_number(*number);
  }
  if (param.kind == ParamKind::integer && *number != std::floor(*number)) {
    return param.name + " must be a whole number, not " + format_number(*number);
  }
  return "";
}

}  // namespace fuselab
