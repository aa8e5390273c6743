#include "engine/comparing/alignment.hpp"

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "core/text.hpp"
#include "graph/node_params.hpp"
#include "graph/spelling.hpp"

namespace fuselab {
namespace {

constexpr double negligible = 0.02;  // Pixels.

const ParamValue& value_of(const Node& node, std::string_view param) {
  return param_value(node, *find_filter(node.filter)->find_param(param));
}

double number_of(const Node& node, std::string_view param) {
  const double* number = std::get_if<double>(&value_of(node, param));
  if (number == nullptr) throw Error(in_quotes(param) + " is no number");
  return *number;
}

bool keeps_origin(const Node& node) {
  return node.filter == "upscale2x" ||
         (node.filter == "resize" && value_of(node, "align") == ParamValue("origin"));
}

double width_at(Candidate candidate, const std::string& node) {
  candidate.node = node;
  return job_of(candidate).pipeline->outputs.front().info.size.width;
}

double scale_of(const Candidate& candidate, const Node& node, const std::string& source) {
  if (node.filter == "upscale2x") return 2;
  if (node.filter != "resize") return 1;
  if (number_of(node, "width") == 0 && number_of(node, "height") == 0) return number_of(node, "scale");
  return width_at(candidate, node.id) / width_at(candidate, source);
}

std::string pixels(double shift) {
  const double length = std::round(std::abs(shift) * 100) / 100;
  return length == 0.5 ? "half a pixel" : format_number(length) + (length == 1 ? " pixel" : " pixels");
}

}  // namespace

Alignment alignment_of(const Candidate& candidate) {
  Alignment alignment;
  const Node* node = candidate.graph.find(candidate.node);
  // The count ends a cycle.
  for (size_t left = candidate.graph.nodes.size(); node != nullptr && !node->inputs.empty() && left > 0;
       --left) {
    const std::string source = node->inputs.front().value_or("");
    try {
      const double scale = node->bypass ? 1 : scale_of(candidate, *node, source);
      // Later steps enlarge this one's shift along with the picture.
      if (keeps_origin(*node)) alignment.shift += alignment.scale * (scale - 1) / 2;
      alignment.scale *= scale;
    } catch (const Error&) {
      break;
    }
    node = candidate.graph.find(source);
  }
  return alignment;
}

std::string alignment_warning(std::span<const Candidate> candidates, bool against_file) {
  const auto has_origin_step = [](const Candidate& candidate) {
    return std::ranges::any_of(candidate.graph.nodes, keeps_origin);
  };
  if (std::ranges::none_of(candidates, has_origin_step)) return "";

  std::vector<std::pair<std::string, Alignment>> results;
  for (const Candidate& candidate : candidates) {
    if (is_image(candidate)) {
      against_file = true;
    } else {
      results.emplace_back(in_quotes(candidate.label), alignment_of(candidate));
    }
  }
  const auto [least, most] = std::ranges::minmax_element(
      results, {}, [](const auto& result) { return std::abs(result.second.shift); });
  if (results.empty() || std::abs(most->second.shift) < negligible) return "";

  const auto& [name, alignment] = *most;
  const std::string cost = ", which lowers scores by itself. ";
  const bool keeps_size = std::abs(alignment.scale - 1) < negligible;
  const double apart = alignment.shift - least->second.shift;
  if (keeps_size && (against_file || std::abs(apart) >= negligible)) {
    return name + " is shrunk with one alignment and enlarged with the other, so it lies " +
           pixels(alignment.shift) + " off the original" + cost +
           "Give every resize the same align; upscale2x needs origin.";
  }
  if (std::abs(apart) >= negligible) {
    return name + " is origin-aligned and " + least->first + " is centre-aligned, so they lie " +
           pixels(apart) + " apart" + cost + "Set align to origin on the resize.";
  }
  if (!against_file) return "";
  return name +
         " is origin-aligned. If the two image files are centre-aligned, as most resizers make them, it " +
         "lies " + pixels(alignment.shift) + " off" + cost.substr(0, cost.size() - 1);
}

}  // namespace fuselab
