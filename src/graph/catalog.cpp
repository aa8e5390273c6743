#include "graph/catalog.hpp"

#include <algorithm>

#include "all_filters.hpp"
#include "filter_list.hpp"
#include "graph/describe_filter.hpp"

namespace fuselab {
namespace {

std::vector<FilterSpec> describe_all() {
  std::vector<FilterSpec> filters{
      {std::string(input_filter), "graph", "An image that enters the graph.", 0, {}},
      {std::string(output_filter), "graph", "A result of the graph.", 1, {}},
  };
#define DESCRIBE(Filter, stem, header) filters.push_back(description::describe<kernels::Filter>());
  FOR_EACH_FILTER(DESCRIBE)
#undef DESCRIBE
  std::ranges::sort(filters, {}, &FilterSpec::name);
  return filters;
}

}  // namespace

const ParamSpec* FilterSpec::find_param(std::string_view param) const {
  const auto found = std::ranges::find(params, param, &ParamSpec::name);
  return found == params.end() ? nullptr : &*found;
}

std::span<const FilterSpec> built_in_filters() {
  static const std::vector<FilterSpec> filters = describe_all();
  return filters;
}

}  // namespace fuselab
