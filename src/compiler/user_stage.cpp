#include "compiler/user_stage.hpp"

#include "compiler/adder.hpp"
#include "compiler/header_mistakes.hpp"
#include "compiler/user_code.hpp"
#include "compiler/user_header.hpp"
#include "core/text.hpp"

namespace fuselab {
namespace {

constexpr int widest_radius = 128;
constexpr int most_reads = 100000;

std::vector<double> values_of(const UserFilter& filter, const Node& node) {
  std::vector<double> values;
  values.reserve(filter.spec.params.size());
  for (const ParamSpec& param : filter.spec.params) values.push_back(numeric_value(node, param));
  return values;
}

std::string pair_text(int x, int y) { return std::to_string(x) + ", " + std::to_string(y); }

[[noreturn]] void refuse(const UserFilter& filter, const Node& node, int line, std::string message,
                         std::string advice) {
  std::vector<std::string> settings;
  settings.reserve(node.params.size());
  for (const auto& [name, value] : node.params) settings.push_back(name + "=" + format_value(value));
  if (!settings.empty()) message += " (with " + joined(settings, " ") + ")";
  refuse_filter(filter, line, std::move(message), std::move(advice));
}

// On the CPU a stray read would leave the tile, and on the GPU it would make fused differ from staged.
void check_reads(const UserFilter& filter, const Node& node, const double* values, int channels) {
  int reads = 0;
  filter.code->list_reads(values, channels, [&](const WindowRead& read) {
    const auto [radius_x, radius_y] = read.declared;
    const bool is_inside = std::abs(read.dx) <= radius_x && std::abs(read.dy) <= radius_y;
    if (is_inside && ++reads <= most_reads) return;
    const int line =
        std::string_view(read.header).ends_with(filter.header) ? read.line : line_with(filter, "access");
    if (is_inside) {
      refuse(filter, node, line, "the math reads its window over " + std::to_string(most_reads) + " times",
             "Does the loop end?");
    }
    refuse(filter, node, line,
           "in(" + pair_text(read.dx, read.dy) + ") is outside the radius {" + pair_text(radius_x, radius_y) +
               "} that access() declares",
           "Widen the radius, or read nearer.");
  });
}

// Stands in for the user's struct, so that Adder treats alpha as it does for any filter.
struct StandIn {
  const UserFilter& filter;
  const Node& node;
  PipelineBuilder& builder;

  [[nodiscard]] kernels::Alpha alpha() const { return filter.code->alpha(values_of(filter, node).data()); }

  Picture lower(Adder& /*add*/, const Picture& first, const auto&... others) const {
    Stage stage = user_stage(filter, node, std::max({first.channels, others.channels...}));
    stage.inputs = {first.colour, others.colour...};
    return builder.picture(builder.add_math(std::move(stage), {first.width, first.height}));
  }
};

}  // namespace

Stage user_stage(const UserFilter& filter, const Node& node, int channels) {
  const std::vector<double> values = values_of(filter, node);
  check_reads(filter, node, values.data(), channels);
  Stage stage = filter.code->stage(values.data(), channels);
  stage.type = {filter.type.c_str(), filter.header.c_str()};
  if (std::min(stage.radius_x, stage.radius_y) < 0 ||
      std::max(stage.radius_x, stage.radius_y) > widest_radius) {
    refuse(filter, node, line_with(filter, "access"),
           "access() declares the radius {" + pair_text(stage.radius_x, stage.radius_y) + "}",
           "A radius is from 0 to " + std::to_string(widest_radius) + ".");
  }
  if (stage.channels != 1 && stage.channels != 3) {
    refuse(filter, node, line_with(filter, "operator"),
           "the result has " + counted(stage.channels, "channel"), "A pixel has one or three.");
  }
  return stage;
}

Picture expand_user_filter(const UserFilter& filter, PipelineBuilder& builder, const Node& node,
                           std::span<const Picture> inputs) {
  Adder add(builder);
  const StandIn stand_in{filter, node, builder};
  switch (inputs.size()) {
    case 1: return add(stand_in, inputs[0]);
    case 2: return add(stand_in, inputs[0], inputs[1]);
    case 3: return add(stand_in, inputs[0], inputs[1], inputs[2]);
    default: return add(stand_in, inputs[0], inputs[1], inputs[2], inputs[3]);
  }
}

}  // namespace fuselab
