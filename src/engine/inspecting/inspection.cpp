#include "engine/inspecting/inspection.hpp"

#include <algorithm>
#include <ranges>

#include "backend/instruments.hpp"
#include "backend/job_for_mode.hpp"
#include "compiler/cards.hpp"
#include "compiler/emit.hpp"
#include "compiler/kernel_arguments.hpp"
#include "compiler/kernel_headers.hpp"
#include "compiler/passes.hpp"
#include "core/error.hpp"
#include "core/text.hpp"
#include "cuda/dry_run.hpp"

namespace fuselab {
namespace {

Fact amount(const char* key, const char* label, double value, const std::string& unit, const char* help,
            Basis basis = Basis::derived) {
  const bool is_whole = value >= 100 || value == static_cast<int>(value);
  return {key, label, {value}, format_fixed(value, is_whole ? 0 : (value < 10 ? 2 : 1)) + unit, basis, help};
}

Fact extent(const char* key, const char* label, Size size, const char* unit, const char* help) {
  return {key, label, {1.0 * size.width, 1.0 * size.height}, format_size(size) + unit, Basis::derived, help};
}

Fact words(const char* key, const char* label, std::string text, std::string help) {
  return {key, label, {}, std::move(text), Basis::derived, std::move(help)};
}

Fact occupancy_limit(const BlockLimits& limits, bool is_full) {
  std::vector<std::string> tightest, all;
  for (const auto& [name, blocks] : {std::pair{"registers", limits.by_registers},
                                     {"shared memory", limits.by_shared_memory},
                                     {"threads", limits.by_threads},
                                     {"block slots", limits.by_slots}}) {
    if (blocks == limits.blocks()) tightest.emplace_back(name);
    all.push_back(std::string(name) + " " + std::to_string(blocks));
  }
  return words("occupancy_limit", "Limited by", is_full ? "nothing" : joined(tightest),
               "The blocks that each of a multiprocessor's resources has room for: " + joined(all) + ".");
}

// For one pixel. A stencil shares what it can with the pixel above, as a thread's patch does.
double operations_of(const Stage& stage) {
  const Operations& count = stage.kind == StageKind::stencil ? stage.next_row_operations : stage.operations;
  return count.arithmetic + count.comparisons + count.special;
}

double operations_of(const Pipeline& pipeline, const Group& group) {
  if (is_pass(pipeline, group)) return operations_of_pass(pipeline, group.stages.front());
  double sum = 0;
  for (const StageId id : group.stages)
    sum += operations_of(pipeline[id]) * static_cast<double>(pipeline[id].size.area());
  return sum;
}

double operations_of_block(const Pipeline& pipeline, const Kernel& kernel) {
  double sum = 0;
  for (size_t index = 0; index < kernel.flow.phases.size(); ++index) {
    const Phase& phase = kernel.flow.phases[index];
    const auto add = [&](const Recipe& recipe, Rect region) {
      for (const StageId id : recipe.computed)
        sum += operations_of(pipeline[id]) * region.width() * region.height();
    };
    const Rect region = kernel.schedule.phases[index].region;
    add(phase.recipe, region);
    // With no tile, each patch runs the stages before a stencil on all the pixels that it reads.
    const Size patch = kernel.schedule.phases[index].patch;
    for (const Reader& reader : phase.readers) {
      const Stage& stage = pipeline[reader.stage];
      add(reader.fetch, region.grown(stage.radius_x * region.width() / patch.width,
                                     stage.radius_y * region.height() / patch.height));
    }
  }
  return sum;
}

// Stencils add up. A resampler's input has other coordinates, so the count ends there.
Size apron_of(const Pipeline& pipeline, const Group& group) {
  std::vector<Size> reach(pipeline.size());
  Size widest;
  const auto widen = [](Size& size, Size to) {
    size = {std::max(size.width, to.width), std::max(size.height, to.height)};
  };
  for (const StageId id : std::views::reverse(group.stages)) {
    const Stage& stage = pipeline[id];
    if (stage.size != pipeline[group.writes.front()].size) continue;
    const Size needed{reach[id].width + stage.radius_x, reach[id].height + stage.radius_y};
    for (const StageId input : stage.near()) widen(reach[input], needed);
    widen(widest, needed);
  }
  return widest;
}

class Inspector {
 public:
  Inspector(const Pipeline& pipeline, const CompiledPlan& compiled, const Inspection& inspection)
      : pipeline_(pipeline),
        compiled_(compiled),
        inspection_(inspection),
        from_gpu_(inspection.on_this_gpu ? Basis::measured : Basis::derived) {}

  [[nodiscard]] InspectedKernel examine(const Kernel& kernel, double us) const {
    InspectedKernel found;
    found.report = describe_kernel(pipeline_, kernel.group);
    found.report.bytes_read += bytes_copied_to_arrays(pipeline_, kernel.group);
    found.report.bytes_written += bytes_copied_to_arrays(pipeline_, kernel.group);
    found.report.us = us;
    found.estimated_us = kernel.schedule.us;
    found.image = pipeline_[kernel.group.writes.front()].size;
    add_rates(kernel.group, found);
    is_pass(pipeline_, kernel.group) ? add_pass(kernel.group.stages.front(), found)
                                     : add_tiling(kernel, found);
    return found;
  }

 private:
  void add_rates(const Group& group, InspectedKernel& found) const {
    // A pass may make a few numbers of a whole image.
    int64_t area = found.image.area();
    if (is_pass(pipeline_, group)) {
      for (const StageId id : group.reads) area = std::max(area, pipeline_[id].size.area());
    }
    const auto pixels = static_cast<double>(area);
    const auto bytes = static_cast<double>(found.report.bytes_read + found.report.bytes_written);
    const double operations = operations_of(pipeline_, group), ns = 1e3 * found.report.us;
    const double ridge = inspection_.roofs[1].values[0] / inspection_.roofs[0].values[0];
    found.facts = {
        amount("us", inspection_.on_this_gpu ? "Time" : "Estimated time", found.report.us, " µs",
               inspection_.on_this_gpu ? "Timed with CUDA events." : "The planner's estimate for this card.",
               from_gpu_),
        amount("bytes_per_pixel", "Bytes", bytes / pixels, " a pixel",
               "The least traffic with global memory: all that it reads or writes, counted once."),
        amount("operations_per_pixel", "Operations", operations / pixels, " a pixel",
               "The filters' own math. A fused multiply-add counts as one, and loads, addresses and packing "
               "as none."),
        amount("operations_per_byte", "Intensity", operations / bytes, " operations a byte",
               "Its place across the roofline."),
        amount("gb_per_s", "Memory rate", bytes / ns, " GB/s",
               "Its bytes over its time. Images that fit in the L2 cache can beat the copy rate."),
        amount("goperations_per_s", "Math rate", operations / ns, " Gop/s", "Its operations over its time."),
        words(
            "bound", "Nearer roof", operations / bytes < ridge ? "memory" : "arithmetic",
            "Up to " + format_fixed(ridge, 1) + " operations a byte, this card's memory is the lower roof.")};
  }

  void add_pass(StageId id, InspectedKernel& found) const {
    const PassListing listing = list_pass(pipeline_, id);
    for (const auto& [function, blocks] : listing.launches)
      found.functions.push_back(
          examine(function.name, emit(function), blocks, function.threads, function.shared_bytes));
    found.note = std::string(pipeline_[id].pass->title) +
                 " is a whole-image pass. Its operations are its own estimate, and its bytes leave out "
                 "scratch memory.";
    if (listing.calls_library) found.note += " It calls a library, whose kernels cannot be shown.";
  }

  void add_tiling(const Kernel& kernel, InspectedKernel& found) const {
    const Schedule& schedule = kernel.schedule;
    found.tile = schedule.block;
    found.apron = apron_of(pipeline_, kernel.group);
    for (size_t index = 0; index + 1 < schedule.phases.size(); ++index) {
      if (!kernel.flow.phases[index].frame) found.regions.push_back(schedule.phases[index].region);
    }
    const Size grid{divide_up(found.image.width, found.tile.width),
                    divide_up(found.image.height, found.tile.height)};
    found.functions = {
        examine("", emit(pipeline_, kernel), grid, schedule.demand.threads, schedule.demand.shared_bytes)};
    if (const Size shape = schedule.tiling.chosen.block; shape.area() > 0)
      std::ranges::find(found.functions[0].facts, "threads", &Fact::key)->text +=
          ", as " + format_size(shape);
    found.facts.insert(
        found.facts.end(),
        {extent("tile", "Tile", found.tile, " pixels", "The results of one block."),
         extent("apron", "Apron", found.apron, " pixels",
                "How far its stencils read beyond the tile, across and down."),
         extent("pixels_per_thread", "Patch", schedule.phases.back().patch, " pixels",
                "The results that a thread makes at a time. They share their loads."),
         amount("barriers", "Barriers", schedule.demand.barriers, "",
                "One after each phase that fills a tile in shared memory."),
         amount("operations_with_aprons", "With aprons",
                operations_of_block(pipeline_, kernel) / static_cast<double>(found.tile.area()), " a pixel",
                "Operations, with all that neighbouring blocks and threads compute again.")});
  }

  [[nodiscard]] InspectedFunction examine(std::string name, std::string source, Size grid, int threads,
                                          int shared_bytes) const {
    InspectedFunction found{std::move(name), std::move(source), {}};
    std::vector<Fact>& facts = found.facts;
    if (grid.area() > 0)
      facts.push_back(
          extent("grid", "Grid", grid, " blocks", "A slow kernel's grid is launched in bands of rows."));
    facts.push_back(
        amount("threads", "Block", threads, " threads", "They share a tile, and run in warps of 32."));
    facts.push_back(
        amount("shared_bytes", "Shared memory", shared_bytes, " B a block", "What the launch asks for."));

    const auto known = compiled_.attributes.find(found.source);
    if (known == compiled_.attributes.end() || known->second.registers == 0) return found;
    const KernelAttributes& attributes = known->second;
    const BlockLimits limits = block_limits(inspection_.card, threads, attributes.registers, shared_bytes);
    const int blocks = inspection_.on_this_gpu ? attributes.resident_blocks : limits.blocks();
    const int resident = blocks * round_up(threads, 32), room = inspection_.card.threads_per_multiprocessor;
    facts.insert(
        facts.end(),
        {amount("registers", "Registers", attributes.registers, " a thread", "As the compiler allotted them.",
                from_gpu_),
         amount("spill_bytes", "Spills", attributes.local_bytes, " B a thread",
                "Local memory: values and arrays that found no room in registers.", from_gpu_),
         amount("resident_blocks", "Resident", blocks, blocks == 1 ? " block" : " blocks",
                "How many one multiprocessor holds at once.", from_gpu_),
         amount(
             "occupancy", "Occupancy", 100.0 * resident / room, "%",
             "The share of a multiprocessor's threads that can be resident. More of them hide more waiting.",
             from_gpu_),
         occupancy_limit(limits, resident == room)});
    return found;
  }

  const Pipeline& pipeline_;
  const CompiledPlan& compiled_;
  const Inspection& inspection_;
  Basis from_gpu_;
};

std::vector<Fact> roofs_of(const DeviceProfile& card, Instruments* gpu) {
  return {gpu != nullptr
              ? amount("copy_gb_per_s", "Copy rate", gpu->copy_gb_per_s(), " GB/s",
                       "Bytes read and written in a copy that is too large for the cache.", Basis::measured)
              : amount("copy_gb_per_s", "Memory's peak", card.memory_gb_per_s, " GB/s",
                       "From the card's data. A real copy is somewhat slower."),
          amount("peak_goperations_per_s", "Math's peak", peak_operations_per_us(card) / 1e3, " Gop/s",
                 "One operation in each lane of each multiprocessor, in every cycle.")};
}

CompiledPlan plan_for_card(const Job& job, Mode mode, bool compile, Inspection& inspection,
                           const std::stop_token& stop) {
  try {
    if (compile) return compile_for_card(job, mode, inspection.card, stop);
  } catch (const Error& error) {
    inspection.note = std::string("Registers and occupancy are not known, as ") + error.what() + ".";
  }
  PlanOptions options;
  options.grouping.mode = mode;
  return {make_plan(*job.pipeline, inspection.card, options), {}};
}

std::vector<std::string> includes_of(std::string_view text) {
  constexpr std::string_view lead = "#include \"";
  std::vector<std::string> paths;
  for (size_t at = text.find(lead); at != std::string_view::npos; at = text.find(lead, at)) {
    at += lead.size();
    paths.emplace_back(text.substr(at, text.find('"', at) - at));
  }
  return paths;
}

}  // namespace

const Fact* find_fact(const std::vector<Fact>& facts, std::string_view key) {
  const auto found = std::ranges::find(facts, key, &Fact::key);
  return found == facts.end() ? nullptr : &*found;
}

const Fact* InspectedKernel::fact(std::string_view key) const {
  const Fact* own = find_fact(facts, key);
  return own != nullptr || functions.empty() ? own : find_fact(functions.front().facts, key);
}

Inspection inspect(Backend& backend, const Job& asked, Mode mode, const InspectionOptions& options,
                   const std::stop_token& stop) {
  const Job job = job_for_mode(asked, mode);
  Instruments* gpu = options.card.empty() ? backend.instruments() : nullptr;
  Inspection inspection;
  inspection.on_this_gpu = gpu != nullptr;
  inspection.card = gpu != nullptr ? gpu->card() : find_card(options.card);
  const CompiledPlan compiled = gpu != nullptr ? gpu->plan(job, mode, stop)
                                               : plan_for_card(job, mode, options.compile, inspection, stop);
  const RunReport timed = gpu != nullptr ? backend.measure(job, mode, options.effort, stop) : RunReport{};
  inspection.roofs = roofs_of(inspection.card, gpu);

  const Inspector inspector(*job.pipeline, compiled, inspection);
  for (size_t k = 0; k < compiled.plan.size(); ++k) {
    const Kernel& kernel = compiled.plan[k];
    inspection.kernels.push_back(
        inspector.examine(kernel, gpu != nullptr ? timed.kernels.at(k).us : kernel.schedule.us));
  }
  return inspection;
}

std::vector<SourceFile> headers_called_by(std::string_view source, bool with_tools) {
  const auto is_tool = [](const std::string& path) { return path.starts_with("lib/gpu/"); };
  std::vector<SourceFile> files;
  std::vector<std::string> paths = includes_of(source);
  for (size_t i = 0; i < paths.size(); ++i) {
    const std::string path = paths[i];
    const std::optional<std::string_view> text = header_text(path);
    const bool wanted = !path.starts_with("lib/") || (with_tools && is_tool(path));
    if (!wanted || !text || std::ranges::count(files, path, &SourceFile::path) > 0) continue;
    files.push_back({path, std::string(*text)});
    std::ranges::move(includes_of(*text), std::back_inserter(paths));
  }
  std::ranges::stable_partition(files, std::not_fn(is_tool), &SourceFile::path);
  return files;
}

}  // namespace fuselab
