// The end of an exported file: the kernels as the lab emits them, and the host code that feeds them.
#include <cstring>
#include <utility>

#include "compiler/emit.hpp"
#include "compiler/expand_filter.hpp"
#include "compiler/kernel_arguments.hpp"
#include "export/blueprint.hpp"
#include "graph/node_params.hpp"
#include "graph/spelling.hpp"

namespace fuselab {
namespace {

using kernels::Term;

std::string extent(Size size) {
  return "Extent{" + std::to_string(size.width) + ", " + std::to_string(size.height) + "}";
}

void replace_once(std::string& text, std::string_view from, std::string_view to) {
  if (const size_t at = text.find(from); at != std::string::npos) text.replace(at, from.size(), to);
}

// Those of `struct Arguments`, which are in the order of arguments_of().
std::vector<std::string> member_names(const std::string& source) {
  std::vector<std::string> names;
  const size_t start = source.find("struct Arguments");
  for (size_t at = source.find('\n', start) + 1; source[at] != '}'; at = source.find('\n', at) + 1) {
    const size_t end = source.find_first_of("[;", at);
    const size_t space = source.rfind(' ', end);
    names.push_back(source.substr(space + 1, end - space - 1));
  }
  return names;
}

class LaunchWriter {
 public:
  LaunchWriter(const Blueprint& blueprint, HeaderBundle& headers)
      : blueprint_(blueprint), pipeline_(*blueprint.pipeline), headers_(headers), stages_(pipeline_.size()) {}

  std::string run() && {
    headers_.add("export/runtime/launching.hpp");
    for (const NodeRecipe& recipe : blueprint_.recipes) node(recipe);
    for (StageId id = 0; id < pipeline_.size(); ++id) {
      if (pipeline_[id].kind == StageKind::load) stages_[id].size = "size";
      if (pipeline_[id].kind == StageKind::store)
        stages_[id].size = results_.at(pipeline_.outputs[pipeline_[id].image].node);
    }
    tell_sizes_apart();
    for (size_t index = 0; index < blueprint_.plan.size(); ++index) kernel(index);
    for (size_t i = 0; i < pipeline_.outputs.size(); ++i) {
      members_("  Extent ", numbered("output", i), "_size;");
      prepare_("    ", numbered("output", i), "_size = ", results_.at(pipeline_.outputs[i].node), ";");
    }

    SourceLines line;
    line(kernels_.text,
         "// The kernels' arguments, for one size and one set of parameters.\nstruct Launch {");
    line("  Extent size;\n  ScratchLayout layout;\n", members_.text);
    line("  // Gives the reason if it cannot.");
    line(
        "  const char* prepare(Size asked, [[maybe_unused]] const Params& params, [[maybe_unused]] bool "
        "has_tables) {");
    line("    size = {asked.width, asked.height};");
    line("    if (!is_possible(size)) return \"the size is less than 1x1, or too large\";");
    if (blueprint_.options.only_this_size) {
      const Size size = blueprint_.options.input.size;
      line("    if (size != ", extent(size), ") return \"this file was exported for ", format_size(size),
           " only\";");
    }
    line(prepare_.text, "    return nullptr;\n  }\n");
    line(signature("  cudaError_t run(", pipeline_,
                   {"cudaStream_t stream", "[[maybe_unused]] Scratch scratch"}),
         " const {");
    line("    cudaError_t status = cudaSuccess;\n", run_.text, "    return status;\n  }\n};");
    return std::move(line.text);
  }

 private:
  // Where the host code finds a stage's size and values.
  struct StageSource {
    std::string size;
    std::string slot;    // Empty if its values are constants.
    std::string number;  // Of an expression's step, if that is worked out at launch.
    std::string planes;  // Once it has a place in the scratch memory.
    const NodeRecipe* recipe = nullptr;
  };

  void refuse_if(const std::string& condition, const NodeRecipe& recipe, const std::string& reason) {
    if (!conditions_.insert(condition).second) return;
    prepare_("    if (", condition, ")\n      return \"the node '", harmless(recipe.node.id), "' ", reason,
             "\";");
  }

  void node(const NodeRecipe& recipe) {
    const Node& node = recipe.node;
    const std::string input = node.inputs.empty() ? "size" : results_.at(node.inputs.front().value_or(""));
    for (size_t i = 1; i < node.inputs.size() && !node.bypass; ++i) {
      const std::string& other = node.inputs[i] ? results_.at(node.inputs[i].value_or("")) : input;
      if (other != input) refuse_if(other + " != " + input, recipe, "has inputs that differ in size");
    }
    if (recipe.needs_planned_size) {
      refuse_if(input + " != " + extent(recipe.input_size), recipe,
                "takes only " + format_size(recipe.input_size));
    }
    for (const LiveParam& live : recipe.live) {
      const auto limit = [&](double value) {
        return live.spec.kind == ParamKind::integer ? format_fixed(value, 0)
                                                    : float_literal(static_cast<float>(value));
      };
      prepare_("    if (!(params.", live.member, " >= ", limit(live.spec.min), " && params.", live.member,
               " <= ", limit(live.spec.max), "))\n      return \"", live.member, " is out of range\";");
    }

    std::vector<StageSource> sources;
    sources.reserve(recipe.steps.size());
    for (size_t i = 0; i < recipe.steps.size(); ++i)
      sources.push_back(
          {recipe.follows_input[i] ? input : extent(recipe.steps[i].stage.size), "", "", "", &recipe});
    results_[node.id] = recipe.result_follows_input ? input : extent(recipe.result_size);
    if (recipe.kind == NodeRecipe::Kind::replay) replay(recipe, input, sources);
    if (recipe.kind == NodeRecipe::Kind::expression) expression(recipe, input, sources);
    for (size_t i = 0; i < sources.size(); ++i) {
      const StageId id = recipe.steps[i].id;
      if (id >= 0 && stages_[id].recipe == nullptr) stages_[id] = sources[i];
    }
  }

  // Declares the step's slot, and gives the conditions under which its kernel would be the wrong one.
  std::string declare_slot(const LoweringTrace::Step& step, const std::string& slot) {
    const Stage& stage = step.stage;
    std::string mismatch;
    if (step.id >= 0 && stage.resampling) {
      headers_.add("export/runtime/taps.hpp");
      members_("  TapsSlot<Axis::", stage.resampling->axis == Axis::across ? "across" : "down", ", ",
               stage.channels, ", ", stage.resampling->taps, "> ", slot, ";");
    } else if (step.id >= 0 && !stage.definition.empty()) {
      members_("  MathSlot<", stage.type.name, ", ", stage.channels, ", ", stage.table.size(), "> ", slot,
               ";");
      for (const auto& [member, value, enumerator] : stage.structure)
        mismatch += " || int(" + slot + ".math." + member + ") != " + std::to_string(value);
    } else {
      members_("  PlainSlot<", stage.channels, "> ", slot, ";");
    }
    return mismatch;
  }

  void configure_filter(const NodeRecipe& recipe) {
    prepare_("      ", recipe.type, " filter{};");
    for (const ParamSpec& param : params_of(recipe.node)) {
      if (param.name == border_param) continue;
      const double value = numeric_value(recipe.node, param);
      const auto live =
          std::ranges::find(recipe.live, param.name, [](const LiveParam& one) { return one.spec.name; });
      std::string text =
          param.kind == ParamKind::real ? float_literal(static_cast<float>(value)) : format_fixed(value, 0);
      if (live != recipe.live.end()) text = "params." + live->member;
      if (recipe.inputs.empty() && value == 0 && (param.name == "width" || param.name == "height"))
        text = "size." + param.name;
      if (param.kind == ParamKind::choice) {
        prepare_("      filter.", param.name, " = decltype(filter.", param.name, "){", text, "};  // ",
                 format_value(param_value(recipe.node, param)));
      } else {
        prepare_("      filter.", param.name, " = ", text, ";");
      }
    }
  }

  void replay(const NodeRecipe& recipe, const std::string& input, std::vector<StageSource>& sources) {
    headers_.add("export/runtime/replay.hpp");
    headers_.add(recipe.header);
    const bool resizes = find_filter(recipe.node.filter)->resizes || !recipe.result_follows_input;
    std::vector<std::string> slots;
    std::string mismatch = "!add.matches()";
    for (size_t i = 0; i < sources.size(); ++i) {
      const std::string& slot = slots.emplace_back("slot" + std::to_string(++names_));
      mismatch += declare_slot(recipe.steps[i], slot);
      sources[i].slot = slot;
      if (resizes || !recipe.follows_input[i]) sources[i].size = slot + ".size";
    }

    prepare_("    {  // '", harmless(recipe.node.id), "'");
    configure_filter(recipe);
    std::string call = "add(filter";
    for (const Picture& in : recipe.inputs) {
      call += ", picture(" + std::to_string(in.colour) + ", " +
              (in.alpha ? std::to_string(*in.alpha) : "{}") + ", " + input + ", " +
              std::to_string(in.channels) + ", " + std::to_string(in.bits) + ")";
    }
    prepare_("      Replay add{", joined(slots), "};");
    if (resizes) {
      const std::string& result = results_[recipe.node.id] = "result" + std::to_string(++names_);
      members_("  Extent ", result, ";");
      prepare_("      ", result, " = ", call, ").size();");
      mismatch += " || !is_possible(" + result + ")";
    } else {
      prepare_("      ", call, ");");
    }
    prepare_("      if (", mismatch, ")\n        return \"the node '", harmless(recipe.node.id),
             "' needs other kernels for this size or these parameters\";\n    }");
  }

  void expression(const NodeRecipe& recipe, const std::string& input, std::vector<StageSource>& sources) {
    if (recipe.term_of_step.empty()) return;
    const std::vector<ParamSpec> params = params_of(recipe.node);
    const auto code = kernels::parse_expression(format_value(param_value(recipe.node, params.front())));
    prepare_("    // '", harmless(recipe.node.id), "': what is the same in every pixel");
    std::vector<std::string> texts(code.terms.size());
    std::vector<float> planned(code.terms.size());
    for (size_t index = 0; index < code.terms.size(); ++index) {
      const Term& term = code.terms[index];
      if (term.varies == Term::Varies::by_pixel) continue;
      planned[index] = term.number;
      if (term.kind == Term::Kind::side) {
        planned[index] =
            static_cast<float>(term.which == 0 ? recipe.input_size.width : recipe.input_size.height);
        texts[index] = "float(" + input + (term.which == 0 ? ".width)" : ".height)");
      } else if (term.kind == Term::Kind::slider) {
        const std::string& name = code.sliders[term.which].name;
        planned[index] = static_cast<float>(
            numeric_value(recipe.node, *std::ranges::find(params, name, &ParamSpec::name)));
        for (const LiveParam& live : recipe.live)
          texts[index] = live.spec.name == name ? "params." + live.member : texts[index];
      } else if (term.kind == Term::Kind::operation) {
        std::vector<std::string> operands;
        std::vector<float> numbers;
        for (const int operand : term.operands) {
          operands.push_back(texts[operand]);
          numbers.push_back(planned[operand]);
        }
        planned[index] = kernels::fold_operation(term.op, numbers);
        texts[index] = host_operation(term.op, operands);
      }
      if (texts[index].empty()) {
        texts[index] = float_literal(planned[index]);
        continue;
      }
      const std::string name = "term" + std::to_string(++names_);
      members_("  float ", name, ";");
      prepare_("    ", name, " = ", std::exchange(texts[index], name), ";");
    }
    for (const auto& [step, term] : recipe.term_of_step) sources[step].number = texts[term];
  }

  void kernel(size_t index) {
    const Kernel& kernel = blueprint_.plan[index];
    const std::string space = "kernel" + std::to_string(index + 1);
    std::string source = emit(pipeline_, kernel);
    constexpr std::string_view include = "#include \"";
    for (size_t at = 0; (at = source.find(include, at)) != std::string::npos;) {
      at += include.size();
      headers_.add(source.substr(at, source.find('"', at) - at));
    }
    replace_once(source, "extern \"C\" __global__", "__global__");
    replace_once(source, "__grid_constant__", "GRID_CONSTANT");
    std::vector<std::string> nodes = describe_kernel(pipeline_, kernel.group).nodes;
    for (std::string& node : nodes) node = "'" + harmless(node) + "'";
    kernels_.paragraph(joined(nodes) + ". Each block of threads makes " + format_size(kernel.schedule.block) +
                       " pixels.");
    kernels_("namespace ", space, " {\n\n", source.substr(source.find("struct Arguments")),
             "\n}  // namespace ", space, "\n");

    for (const StageId id : kernel.group.stages) check_stage(kernel, id);
    for (const StageId id : kernel.group.writes) require_same_size(id, kernel.group.writes.front());
    const std::vector<std::string> names = member_names(source);
    const std::vector<Argument> arguments = arguments_of(pipeline_, kernel.group, false);
    run_("    if (status == cudaSuccess) {\n      ", space, "::Arguments args{};");
    for (size_t i = 0; i < arguments.size(); ++i) bind(arguments[i], "args." + names.at(i), source);
    const Schedule& schedule = kernel.schedule;
    run_("      status = queue_tiles(", space, "::", kernel_name, ", args, ",
         stages_[kernel.group.writes.front()].size, ", {", schedule.block.width, ", ", schedule.block.height,
         "}, ", space, "::threads, ", schedule.demand.shared_bytes, ", stream);\n    }");
    for (const StageId id : kernel.group.reads) release_planes(id, index);
  }

  // The emitter gives stages of one size one argument. Sizes that are equal only as planned, as before and
  // after halving and doubling, must not share it.
  void tell_sizes_apart() {
    std::map<std::string, int> numbers;
    for (StageId id = 0; id < pipeline_.size(); ++id) {
      const int number =
          numbers.try_emplace(stages_[id].size, static_cast<int>(numbers.size())).first->second;
      pipeline_.stages[id].size.height += number * max_image_side;
    }
  }

  // One grid covers all the results of a kernel.
  void require_same_size(StageId id, StageId other) {
    const std::string& shared = stages_[other].size;
    const std::string condition = stages_[id].size + " != " + shared;
    if (stages_[id].size == shared || !conditions_.insert(condition).second) return;
    prepare_("    if (", condition, ") return \"the graph needs other kernels for this size\";");
  }

  static bool reads_a_tile(const Kernel& kernel, StageId id) {
    return std::ranges::any_of(kernel.flow.phases, [&](const Phase& phase) {
      return std::ranges::any_of(phase.readers,
                                 [&](const Reader& reader) { return reader.stage == id && reader.tile; });
    });
  }

  void check_stage(const Kernel& kernel, StageId id) {
    const Stage& stage = pipeline_[id];
    const StageSource& from = stages_[id];
    const bool folds = stage.border == Border::mirror || stage.border == Border::wrap;
    // A window that reads memory crosses at most one copy of the image, unless it was planned for more.
    if (stage.kind == StageKind::stencil && folds && !reads_a_tile(kernel, id) &&
        stage.radius_x <= stage.size.width && stage.radius_y <= stage.size.height) {
      refuse_if(from.size + ".width < " + std::to_string(stage.radius_x) + " || " + from.size + ".height < " +
                    std::to_string(stage.radius_y),
                *from.recipe, "needs an image at least as large as its radius");
    }
    if (!stage.resampling) return;

    const ResampleTable& table = *stage.resampling;
    const std::string reason = "needs other kernels for this size";
    if (!table.pattern.empty()) {
      std::vector<std::string> starts;
      starts.reserve(table.pattern.size());
      for (const int start : table.pattern) starts.push_back(std::to_string(start));
      refuse_if("!" + from.slot + ".repeats(" + std::to_string(table.advance) + ", {" + joined(starts) + "})",
                *from.recipe, reason);
    } else if (reads_a_tile(kernel, id) && !blueprint_.options.only_this_size) {
      refuse_if("!has_tables && !" + from.slot + ".fits(" + format_number(table.step) + ", " +
                    format_number(table.reach) + ", " + border_and_length(id) + ")",
                *from.recipe, reason);
    }
  }

  [[nodiscard]] std::string border_and_length(StageId resampler) const {
    const Node& node = stages_[resampler].recipe->node;
    const ParamSpec* border = find_filter(node.filter)->find_param(border_param);
    const Stage& stage = pipeline_[resampler];
    return "Border::" + (border != nullptr ? format_value(param_value(node, *border)) : "clamp") + ", " +
           stages_[stage.inputs.front()].size +
           (stage.resampling->axis == Axis::across ? ".width" : ".height");
  }

  std::string buffer(StageId id) {
    const Stage& stage = pipeline_[id];
    if (stage.kind == StageKind::load || stage.kind == StageKind::store)
      return "buffer_of(" + numbered(stage.kind == StageKind::load ? "input" : "output", stage.image) + ")";
    std::string& planes = stages_[id].planes;
    if (planes.empty()) {
      if (const auto reused = spare_planes_.extract({stages_[id].size, stage.channels})) {
        planes = reused.mapped();
      } else {
        planes = "planes" + std::to_string(++names_);
        members_("  PlanesPlace ", planes, ";");
        prepare_("    ", planes, " = layout.planes(", stages_[id].size, ", ", stage.channels, ");");
      }
    }
    return planes + ".in(scratch)";
  }

  void release_planes(StageId id, size_t kernel) {
    const auto reads = [&](const Kernel& later) { return std::ranges::count(later.group.reads, id) > 0; };
    if (!stages_[id].planes.empty() &&
        std::ranges::none_of(std::span(blueprint_.plan).subspan(kernel + 1), reads))
      spare_planes_.emplace(std::pair{stages_[id].size, pipeline_[id].channels}, stages_[id].planes);
  }

  void fill(const std::string& target, const std::vector<std::string>& words, const char* remark) {
    if (words.size() <= 4) return run_("      fill(", target, ", {", joined(words), "});  // ", remark);
    run_("      fill(", target, ", {  // ", remark);
    run_.paragraph(joined(words) + "});", "          ");
  }

  void bind_definition(StageId id, const std::string& target) {
    const Stage& stage = pipeline_[id];
    const StageSource& from = stages_[id];
    if (!from.slot.empty()) return run_("      ", target, " = ", from.slot, ".math;");
    std::vector<uint32_t> words(stage.definition.size() / sizeof(uint32_t));
    std::memcpy(words.data(), stage.definition.data(), stage.definition.size());
    // The kernel has an expression's operators as constants, and reads only a step's last member.
    if (std::string_view(stage.type.name).starts_with("Expression")) {
      if (stage.structure[1].value < 0) return;
      return run_("      ", target, ".number = ",
                  from.number.empty() ? float_literal(std::bit_cast<float>(words.back())) : from.number, ";");
    }
    std::vector<std::string> texts(words.size());
    std::ranges::transform(words, texts.begin(), [](uint32_t word) { return hexadecimal(word) + "U"; });
    fill(target, texts, stage.type.name);
  }

  void bind(Argument argument, const std::string& target, const std::string& source) {
    using Kind = Argument::Kind;
    const StageSource& from = stages_[argument.stage];
    switch (argument.kind) {
      case Kind::origin: return;
      case Kind::read:
      case Kind::write: return run_("      ", target, " = {", buffer(argument.stage), "};");
      case Kind::size: return run_("      ", target, " = ", from.size, ";");
      case Kind::definition: return bind_definition(argument.stage, target);
      case Kind::table: {
        if (!from.slot.empty())
          return run_("      std::memcpy(", target, ", ", from.slot, ".table, sizeof ", target, ");");
        std::vector<std::string> weights(pipeline_[argument.stage].table.size());
        std::ranges::transform(pipeline_[argument.stage].table, weights.begin(), float_literal);
        return fill(target, weights, "Weights");
      }
      case Kind::taps:
        if (source.find("{" + target + "}") == std::string::npos) return;  // It follows a pattern.
        prepare_("    ", from.slot, ".take_room(layout);");
        run_("      ", target, " = {", from.slot, ".in(scratch)};");
        run_("      status = ", from.slot, ".write(scratch, ", border_and_length(argument.stage),
             ", stream);");
        return run_("      if (status != cudaSuccess) return status;");
      default: throw Error("a kernel of this plan takes an argument that cannot be exported");
    }
  }

  const Blueprint& blueprint_;
  Pipeline pipeline_;
  HeaderBundle& headers_;
  SourceLines kernels_, members_, prepare_, run_;
  std::vector<StageSource> stages_;
  std::map<std::string, std::string> results_;                            // By node, the size of its result.
  std::multimap<std::pair<std::string, int>, std::string> spare_planes_;  // By size and channels.
  std::set<std::string> conditions_;
  int names_ = 0;
};

}  // namespace

std::string write_launch(const Blueprint& blueprint, HeaderBundle& headers) {
  return LaunchWriter(blueprint, headers).run();
}

}  // namespace fuselab
