#include "cuda/gpu_instruments.hpp"

#include <algorithm>
#include <numeric>

#include "backend/job_for_mode.hpp"
#include "backend/typical_time.hpp"
#include "compiler/emit.hpp"
#include "compiler/passes.hpp"
#include "core/error.hpp"
#include "cuda/dry_run.hpp"
#include "cuda/latency.hpp"
#include "cuda/stopwatch.hpp"

namespace fuselab {
namespace {

using ReadAttributes =
    std::function<KernelAttributes(const std::shared_ptr<Compilation>&, int threads, int shared_bytes)>;

CompiledPlan with_attributes(const Pipeline& pipeline, const Program& program, const ReadAttributes& read) {
  CompiledPlan compiled{program.plan, {}};
  for (size_t k = 0; k < program.plan.size(); ++k) {
    const Kernel& kernel = program.plan[k];
    if (!is_pass(pipeline, kernel.group)) {
      const Demand& demand = kernel.schedule.demand;
      compiled.attributes[emit(pipeline, kernel)] =
          read(program.binaries[k], demand.threads, demand.shared_bytes);
      continue;
    }
    for (const auto& [function, blocks] : list_pass(pipeline, kernel.group.stages.front()).launches) {
      const std::string source = emit(function);
      compiled.attributes[source] =
          read(program.pass_binaries.at(source), function.threads, function.shared_bytes);
    }
  }
  return compiled;
}

class GpuInstruments final : public Instruments {
 public:
  GpuInstruments(Gpu& gpu, Programs& programs) : gpu_(gpu), programs_(programs) {}

  [[nodiscard]] const DeviceProfile& card() const override { return programs_.device(); }

  CompiledPlan plan(const Job& job, Mode mode, const std::stop_token& stop) override {
    gpu_.tidy();
    const auto ask_driver = [&](const std::shared_ptr<Compilation>& binary, int threads, int shared_bytes) {
      CUfunction function = gpu_.function(binary, shared_bytes, stop);
      KernelAttributes found;
      CUDA_CALL(cuFuncGetAttribute, &found.registers, CU_FUNC_ATTRIBUTE_NUM_REGS, function);
      CUDA_CALL(cuFuncGetAttribute, &found.local_bytes, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES, function);
      CUDA_CALL(cuOccupancyMaxActiveBlocksPerMultiprocessor, &found.resident_blocks, function, threads,
                shared_bytes);
      return found;
    };
    return with_attributes(*job.pipeline, *programs_.compiled(job, mode, stop), ask_driver);
  }

  double copy_gb_per_s() override {
    if (copy_gb_per_s_ > 0) return copy_gb_per_s_;
    gpu_.tidy();
    const int64_t bytes = std::max(4 * card().l2_bytes, int64_t{64} << 20);
    const DeviceBuffer from = gpu_.allocate(bytes), to = gpu_.allocate(bytes);
    // They are queued together, so that none waits for the host. The first is not timed.
    constexpr size_t copies = 7;
    for (size_t i = 0; i <= copies; ++i) {
      CUDA_CALL(cuMemcpyDtoDAsync, to->get(), from->get(), bytes, gpu_.stream());
      gpu_.record(i);
    }
    gpu_.wait();
    std::vector<double> samples(copies);
    for (size_t i = 0; i < copies; ++i) samples[i] = gpu_.us_between(i, i + 1);
    return copy_gb_per_s_ = 2e-3 * static_cast<double>(bytes) / median(samples);
  }

  Timeline timeline(const Job& asked, Mode mode, const std::stop_token& stop) override {
    const Job job = job_for_mode(asked, mode);
    gpu_.tidy();
    const Pipeline& pipeline = *job.pipeline;
    const auto program = programs_.compiled(job, mode, stop);
    Timeline line{{}, time_program(gpu_, job, *program, Effort::glance, stop)};
    const std::vector<double> gaps = launch_gaps(job, *program, line.report, stop);

    int64_t bytes_in = 0, bytes_out = 0;
    for (StageId id = 0; id < pipeline.size(); ++id) {
      const Stage& stage = pipeline[id];
      if (stage.kind == StageKind::load && !stage.is_alpha) bytes_in += stored_bytes(pipeline, id);
      if (stage.kind == StageKind::store) bytes_out += stored_bytes(pipeline, id);
    }
    if (bytes_in > 0) line.spans.push_back(transfer(Span::Kind::upload, bytes_in, stop));
    // A small kernel's own time still holds some of its launch, which the gaps count. So the kernels share
    // out the time of the whole in a CUDA graph.
    double kernels_us = 0;
    for (const auto& kernel : line.report.kernels) kernels_us += kernel.us;
    const double scale = kernels_us > 0 ? line.report.us / kernels_us : 0;
    for (size_t k = 0; k < gaps.size(); ++k) {
      line.spans.push_back({Span::Kind::gap, gaps[k], k});
      line.spans.push_back({Span::Kind::kernel, scale * line.report.kernels[k].us, k});
    }
    line.spans.push_back(transfer(Span::Kind::download, bytes_out, stop));
    return line;
  }

  double read_latency(int64_t bytes, bool through_texture, const std::stop_token& stop) override {
    gpu_.tidy();
    return fuselab::read_latency(gpu_, programs_.queue(), bytes, through_texture, stop);
  }

  uint64_t scratch_surface(Size size) override { return gpu_.offscreen_surface(size).surface.get(); }

 private:
  // Launching one by one on an idle GPU takes longer than the kernels do in a CUDA graph. That excess is
  // timed with no event between the kernels, as events cost time too. A run with events then shows where it
  // falls.
  std::vector<double> launch_gaps(const Job& job, const Program& program, const RunReport& report,
                                  const std::stop_token& stop) {
    const Pipeline& pipeline = *job.pipeline;
    ExecutionOptions options;
    if (pipeline.for_screen)
      options.surface = gpu_.offscreen_surface(pipeline.outputs.front().info.size).surface.get();
    Execution execution(gpu_, pipeline, job.inputs, program, options, stop);
    const auto one_by_one = [&] {
      gpu_.record(0);
      execution.launch(stop);
      gpu_.record(1);
      gpu_.wait();
      return gpu_.us_between(0, 1);
    };
    const double excess_us = std::max(typical_us(one_by_one, stop) - report.us, 0.0);

    const RunReport with_events = execution.run(stop);
    std::vector<double> gaps(report.kernels.size());
    constexpr double least_share = 1e-3;  // Where no kernel shows a gap, they share alike.
    for (size_t k = 0; k < gaps.size(); ++k)
      gaps[k] = std::max(with_events.kernels[k].us - report.kernels[k].us, least_share);
    const double scale = excess_us / std::reduce(gaps.begin(), gaps.end());
    for (double& gap : gaps) gap *= scale;
    return gaps;
  }

  // From or to ordinary host memory, which is where images are. The host's clock times it, as the driver
  // does part of the work there.
  Span transfer(Span::Kind kind, int64_t bytes, const std::stop_token& stop) {
    std::vector<std::byte> host(bytes);
    const DeviceBuffer device = gpu_.allocate(bytes);
    const auto copy = [&] {
      if (kind == Span::Kind::upload) {
        gpu_.upload(host, device);
      } else {
        CUDA_CALL(cuMemcpyDtoHAsync, host.data(), device->get(), bytes, gpu_.stream());
        gpu_.wait();
      }
    };
    return {kind, typical_host_us(copy, stop), 0, bytes};
  }

  Gpu& gpu_;
  Programs& programs_;
  double copy_gb_per_s_ = 0;
};

}  // namespace

std::unique_ptr<Instruments> make_instruments(Gpu& gpu, Programs& programs) {
  return std::make_unique<GpuInstruments>(gpu, programs);
}

CompiledPlan compile_for_card(const Job& job, Mode mode, const DeviceProfile& card,
                              const std::stop_token& stop) {
  Programs programs(card);
  const auto read_log = [&](const std::shared_ptr<Compilation>& compilation, int /*threads*/,
                            int /*shared_bytes*/) {
    const Binary& binary = compilation->binary(stop);
    return KernelAttributes{binary.registers, binary.local_bytes};
  };
  return with_attributes(*job.pipeline, *programs.compiled(job, mode, stop), read_log);
}

std::string ptx_of(const std::string& source, int architecture, const std::stop_token& stop) {
  std::string text =
      compile_kernel(source, architecture, [&] { return stop.stop_requested(); }, Product::ptx).image;
  text.resize(std::min(text.size(), text.find('\0')));
  return text;
}

}  // namespace fuselab
