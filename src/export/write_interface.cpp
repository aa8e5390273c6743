// The top of an exported file: what it is, how to call it, and the declarations.
#include <licence.hpp>
#include <ranges>

#include "export/blueprint.hpp"
#include "graph/node_params.hpp"
#include "graph/spelling.hpp"

namespace fuselab {
namespace {

// To four digits, and never outside the range that ends at `value` and holds `inside`.
std::string limit_text(double value, double inside) {
  if (value == 0 || value == std::round(value)) return format_fixed(value, 0);
  const int decimals = std::max(0, 3 - static_cast<int>(std::floor(std::log10(std::abs(value)))));
  const double scale = std::pow(10.0, decimals);
  const double digits = value < inside ? std::ceil(value * scale - 1e-3) : std::floor(value * scale + 1e-3);
  return format_number(digits / scale);
}

std::string pixel_text(const ImageInfo& info) {
  constexpr std::array samples{"grey", "grey and straight alpha",
                               "red, green, blue and a fourth that is opaque",
                               "red, green, blue and straight alpha"};
  return counted(info.samples(), "sample") + " a pixel (" + samples.at(static_cast<size_t>(info.layout)) +
         "); pointer and pitch are multiples of " + std::to_string(std::min(4 * info.pixel_bytes(), 16)) +
         " bytes";
}

void describe_nodes(const Blueprint& blueprint, SourceLines& line) {
  line.paragraph("The graph's nodes, with the values that are fixed in this file. Params has the others.");
  for (const NodeRecipe& recipe : blueprint.recipes) {
    const Node& node = recipe.node;
    if (node.filter == input_filter || node.filter == output_filter || node.bypass) continue;
    std::string words = "'" + harmless(node.id) + "': " + node.filter;
    for (const ParamSpec& param : params_of(node)) {
      if (std::ranges::none_of(recipe.live,
                               [&](const LiveParam& live) { return live.spec.name == param.name; }))
        words += " " + harmless(param.name) + "=" + harmless(format_value(param_value(node, param)), 400);
    }
    line.paragraph(words, "//   ");
  }
}

void introduce(const Blueprint& blueprint, SourceLines& line) {
  const ExportedFile& summary = blueprint.summary;
  line.paragraph(summary.name + ": a filter graph as " + counted(summary.kernels, "CUDA kernel") +
                 ", exported by Fuselab " FUSELAB_VERSION
                 ". It takes any size unless a note below says otherwise, and is " +
                 (summary.is_tuned ? "tuned" : "planned") + " for " +
                 describe_image(blueprint.options.input) + " on " + harmless(summary.card) + ".");
  line("//");
  line(blueprint.options.with_main ? "//   nvcc -std=c++20 -arch=native THIS_FILE.cu -o check && ./check"
                                   : "//   nvcc -std=c++20 -arch=native -c THIS_FILE.cu");
  line("//");
  line.paragraph(
      "To call it from other files, define FUSELAB_DECLARATIONS_ONLY and include this one, which any C++17 "
      "compiler "
      "can then read. It gives the lab's bits with --fmad on or off, but not with --use_fast_math or --ftz.");
  line("//");
  line.paragraph(
      "The declarations come first, then the filters' math, and at the end the kernels and their launch.");
  line("//");
  describe_nodes(blueprint, line);
  for (const std::string& notice : summary.notices) {
    line("//");
    line.paragraph("Note: " + harmless(notice, 400));
  }
  line("//");
  for (const auto text : std::views::split(trimmed(licence_text), '\n'))
    line(text.empty() ? "//" : "// ", std::string_view(text.begin(), text.end()));
}

void declare_params(const Blueprint& blueprint, SourceLines& line) {
  line("// They take effect at each launch.");
  line("struct Params {");
  for (const NodeRecipe& recipe : blueprint.recipes) {
    for (const LiveParam& live : recipe.live) {
      const bool is_narrowed = live.low > live.spec.min || live.high < live.spec.max;
      const std::string range =
          "From " + limit_text(live.low, live.high) + " to " + limit_text(live.high, live.low);
      const bool has_radius = std::ranges::any_of(
          recipe.steps, [](const auto& step) { return step.stage.kind == StageKind::stencil; });
      line.paragraph((live.spec.help.empty() ? "" : harmless(live.spec.help, 300) + " ") + range +
                         (!is_narrowed ? "."
                                       : (has_radius ? ", as the kernels' radius is fixed."
                                                     : ", as the kernels' stages are fixed.")),
                     "  // ");
      if (live.spec.kind == ParamKind::integer) {
        line("  int ", live.member, " = ", static_cast<int>(live.value), ";");
      } else {
        line("  float ", live.member, " = ", float_literal(static_cast<float>(live.value)), ";");
      }
    }
  }
  line("};");
}

void declare_functions(const Pipeline& pipeline, SourceLines& line) {
  line("// Both give zeros for a size or parameters that check() refuses.");
  for (size_t i = 0; i < pipeline.outputs.size(); ++i)
    line("Size ", numbered("output", i), "_size(Size size, const Params& params = {});");
  line("std::size_t scratch_bytes(Size size, const Params& params = {});");
  line();
  line.paragraph(
      "Queues the work on the stream, and neither allocates nor waits, so a CUDA graph can capture it. "
      "`size` is that "
      "of every input. For arguments that check() refuses it queues nothing, and gives "
      "cudaErrorInvalidValue.");
  line("//");
  for (const auto& [stem, ports] : {std::pair{"input", &pipeline.inputs}, {"output", &pipeline.outputs}}) {
    for (size_t i = 0; i < ports->size(); ++i)
      line.paragraph(numbered(stem, i) + ", the node '" + harmless((*ports)[i].node) +
                     "': " + pixel_text((*ports)[i].info) + ".");
  }
  line("//");
  line.paragraph(
      "Integers span their whole range, and floats 0 to 1. A pitch holds at least the width rounded up to "
      "four pixels: "
      "those spare pixels may be read, and in an output overwritten. Memory from cudaMallocPitch() meets all "
      "this at "
      "any width. No output may overlap another image.");
  const std::string images = image_arguments(pipeline, true);
  line("cudaError_t launch(", images, "Size size,");
  line("                   cudaStream_t stream, const Params& params = {}, Scratch scratch = {});");
  line();
  line("// Why launch() would refuse these arguments, or null if it would not. It does not touch the GPU.");
  line("const char* check(", images, "Size size,");
  line("                  const Params& params = {}, Scratch scratch = {});");
}

}  // namespace

std::string image_arguments(const Pipeline& pipeline, bool declares) {
  std::string list;
  for (const auto& [stem, ports] : {std::pair{"input", &pipeline.inputs}, {"output", &pipeline.outputs}}) {
    for (size_t i = 0; i < ports->size(); ++i) {
      const std::string start = ports == &pipeline.inputs ? "Pitched<const " : "Pitched<";
      list += (declares ? start + sample_type((*ports)[i].info.depth) + "> " : "") + numbered(stem, i) + ", ";
    }
  }
  return list;
}

std::string write_interface(const Blueprint& blueprint) {
  const std::string& name = blueprint.summary.name;
  SourceLines line;
  introduce(blueprint, line);
  line("\n#ifndef FUSELAB_DECLARED_", name, "\n#define FUSELAB_DECLARED_", name, R"(

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstdint>

namespace fuselab::)",
       name, " {\n");
  declare_params(blueprint, line);
  line(R"(
struct Size {
  int width, height;
};

// An image in device memory, with its samples interleaved.
template <class Sample>
struct Pitched {
  Sample* data;
  std::size_t pitch;  // Bytes from one row to the next.
};

// Device memory for what passes between kernels, aligned to 16 bytes. It is in use until the work is done.
struct Scratch {
  void* data = nullptr;
  std::size_t bytes = 0;
  // A resize writes its weights there. Set this to skip that, if the last launch with this memory had the same
  // size and parameters.
  bool holds_tables = false;
};
)");
  declare_functions(*blueprint.pipeline, line);
  line("\n}  // namespace fuselab::", name, "\n\n#endif\n");
  return std::move(line.text);
}

}  // namespace fuselab
