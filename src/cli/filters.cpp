// fuselab-cli filters: the catalog.
#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <nlohmann/json.hpp>

#include "cli/commands.hpp"
#include "core/text.hpp"
#include "graph/spelling.hpp"

namespace fuselab::cli {
namespace {

Json param_as_json(const ParamSpec& param) {
  if (param.kind == ParamKind::choice) {
    return {{"name", param.name}, {"kind", "choice"}, {"default", format_value(param.default_value)},
            {"min", nullptr},     {"max", nullptr},   {"choices", param.choices},
            {"help", param.help}};
  }
  if (param.kind == ParamKind::text) {
    return {{"name", param.name}, {"kind", "text"}, {"default", format_value(param.default_value)},
            {"min", nullptr},     {"max", nullptr}, {"examples", param.text.examples},
            {"help", param.help}};
  }
  const bool whole = param.kind == ParamKind::integer;
  const auto number = [&](double value) { return whole ? Json(std::llround(value)) : Json(value); };
  return {{"name", param.name},
          {"kind", whole ? "integer" : "real"},
          {"default", number(std::get<double>(param.default_value))},
          {"min", number(param.min)},
          {"max", number(param.max)},
          {"slider_min", number(param.slider_min)},
          {"slider_max", number(param.slider_max)},
          {"help", param.help}};
}

Json filter_as_json(const FilterSpec& filter) {
  Json params = Json::array();
  for (const ParamSpec& param : filter.params) params.push_back(param_as_json(param));
  return {{"name", filter.name},     {"category", filter.category},
          {"help", filter.help},     {"formula", filter.formula},
          {"inputs", filter.inputs}, {"optional_inputs", filter.optional_inputs},
          {"params", params}};
}

std::string accepted_values(const ParamSpec& param) {
  if (param.kind == ParamKind::choice) return joined(param.choices, " | ");
  constexpr std::array forms{"rows of numbers", "points", "code", "a colour", "a file's path"};
  if (param.kind == ParamKind::text) return forms.at(static_cast<size_t>(param.text.form));
  return format_number(param.min) + " to " + format_number(param.max);
}

void print_filter(const FilterSpec& filter, const Console& console) {
  console.out << filter.name << " (" << filter.category << ", " << counted(filter.inputs, "input")
              << (filter.optional_inputs > 0 ? ", " + std::to_string(filter.optional_inputs) + " optional"
                                             : "")
              << ")\n"
              << filter.help << '\n'
              << filter.formula << '\n';
  if (filter.params.empty()) return;
  std::vector<std::vector<std::string>> rows{{}, {"parameter", "default", "accepts", "meaning"}};
  for (const ParamSpec& param : filter.params) {
    rows.push_back({param.name, format_value(param.default_value), accepted_values(param), param.help});
  }
  console.print_table(rows, "llll");
}

void print_list(std::vector<const FilterSpec*> filters, const Console& console) {
  std::ranges::stable_sort(filters, {}, &FilterSpec::category);
  std::vector<std::vector<std::string>> rows;
  rows.reserve(filters.size());
  for (const FilterSpec* filter : filters) rows.push_back({filter->category, filter->name, filter->help});
  console.print_table(rows, "lll");
  console.out << "\n'fuselab-cli filters NAME' shows a filter's parameters.\n";
}

// Prose, with no character that Markdown would take for its own.
std::string escaped(std::string_view text) {
  std::string safe;
  for (const char c : text) {
    if (std::string_view("\\`*_<[|$~").find(c) != std::string_view::npos) safe += '\\';
    safe += c == '\n' ? ' ' : c;
  }
  return safe;
}

// Breaks lines at spaces, as a block of code would otherwise scroll sideways.
std::string wrapped(std::string text) {
  constexpr size_t columns = 100;
  for (size_t start = 0; start + columns < text.size();) {
    size_t end = text.find('\n', start);
    if (end > start + columns) end = text.rfind(' ', start + columns);
    if (end == std::string::npos || end < start) break;
    text[end] = '\n';
    start = end + 1;
  }
  return text;
}

std::string inputs_of(const FilterSpec& filter) {
  if (filter.inputs == 0) return "no input";
  const std::string optional = ", of which " + std::to_string(filter.optional_inputs) + " may be left out";
  return counted(filter.inputs, "input") + (filter.optional_inputs > 0 ? optional : "");
}

void print_section(const FilterSpec& filter, std::ostream& out) {
  out << "\n### " << filter.name << "\n\n" << escaped(filter.help);
  if (filter.inputs != 1) out << " It takes " << inputs_of(filter) << '.';
  out << "\n\n```text\n" << wrapped(filter.formula) << "\n```\n";
  if (filter.params.empty()) return;
  out << "\n| Parameter | Default | Accepts | Meaning |\n| --- | --- | --- | --- |\n";
  for (const ParamSpec& param : filter.params) {
    const std::string accepts =
        param.kind == ParamKind::choice ? joined(param.choices) : accepted_values(param);
    out << "| `" << param.name << "` | " << escaped(format_value(param.default_value)) << " | "
        << (param.kind == ParamKind::integer ? "whole, " : "") << escaped(accepts) << " | "
        << escaped(param.help) << " |\n";
  }
}

void print_page(const std::vector<const FilterSpec*>& filters, std::ostream& out) {
  std::map<std::string, std::vector<const FilterSpec*>> by_category;
  for (const FilterSpec* filter : filters) by_category[filter->category].push_back(filter);

  out << "# Filters\n\n"
         "`./run cli filters --markdown > docs/filters.md` makes this page from the headers in "
         "`kernels/filters`.\n\n"
         "`v` is a channel's value, with 0 for black and 1 for white. A filter takes one input unless it "
         "says\n"
         "otherwise. In a chain, a value with no name goes to the first parameter. "
         "[expressions.md](expressions.md)\n"
         "has the language of `expression`.\n\n"
         "| Category | Filters |\n| --- | --- |\n";
  for (const auto& [category, members] : by_category) {
    std::vector<std::string> links;
    for (const FilterSpec* filter : members)
      links.push_back("[`" + filter->name + "`](#" + filter->name + ")");
    out << "| " << category << " | " << joined(links) << " |\n";
  }
  for (const auto& [category, members] : by_category) {
    out << "\n## Category: " << category << '\n';
    for (const FilterSpec* filter : members) print_section(*filter, out);
  }
}

}  // namespace

bool filters_command(const std::string& name, bool markdown, const Console& console) {
  if (markdown && console.json) throw UsageError("choose --markdown or --json, not both");
  std::vector<const FilterSpec*> filters;
  for (const FilterSpec& filter : catalog()) {
    const bool is_an_end = filter.name == input_filter || filter.name == output_filter;
    if (name.empty() ? !is_an_end : filter.name == plain_name(name)) filters.push_back(&filter);
  }
  if (filters.empty()) throw Error(unknown_filter_message(name));

  if (console.json) {
    Json list = Json::array();
    for (const FilterSpec* filter : filters) list.push_back(filter_as_json(*filter));
    console.print_json({{"filters", list}});
  } else if (markdown) {
    name.empty() ? print_page(filters, console.out) : print_section(*filters[0], console.out);
  } else if (name.empty()) {
    print_list(filters, console);
  } else {
    print_filter(*filters[0], console);
  }
  return true;
}

}  // namespace fuselab::cli
