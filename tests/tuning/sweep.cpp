// Times many tilings of many kernels and prints them as CSV, beside what the cost model counted for each.
// fit.py fits the model's constants to that. Usage: fuselab-sweep TILINGS CHAIN... > sweep.csv
#include <iostream>
#include <random>

#include "cli/workloads.hpp"
#include "compiler/lower.hpp"
#include "cuda/programs.hpp"
#include "cuda/stopwatch.hpp"
#include "graph/chain.hpp"

namespace fuselab {
namespace {

struct Subject {
  std::string chain;
  Job job;
  std::vector<Program> heats;
};

// The model's favourites, and a sample of the rest that it does not find hopeless.
std::vector<Kernel> sample_tilings(const Pipeline& pipeline, const Group& group, size_t count) {
  std::vector<Kernel> kernels = rival_kernels(pipeline, group, gpu_profile(), 1000);
  const double hopeless_us = 1.6 * kernels.front().schedule.us;
  std::erase_if(kernels, [&](const Kernel& kernel) { return kernel.schedule.us > hopeless_us; });
  if (kernels.size() > count) {
    std::shuffle(kernels.begin() + static_cast<int>(count / 3), kernels.end(),
                 std::mt19937(static_cast<uint32_t>(count)));
    kernels.resize(count);
  }
  return kernels;
}

// Words and a colon may come before the chain: "1080p" in place of 4K, "staged" for that plan, and "whole"
// for as few cuts as can be.
Subject make_subject(const std::string& text, size_t tilings, CompileQueue& queue) {
  const auto says = [&](const char* word) { return text.find(word) != std::string::npos; };
  const Graph graph = parse_chain(text.substr(text.find(':') + 1));
  const ImageInfo info{says("1080p") ? Size{1920, 1080} : Size{3840, 2160}};
  Pipeline pipeline = lower(graph, {&info, 1}, Depth::u8);
  spread_grey_outputs(pipeline);

  PlanOptions options;
  options.grouping.mode = says("staged") ? Mode::staged : Mode::fused;
  options.grouping.eagerness = says("whole") ? 10 : 1;
  const Plan plan = make_plan(pipeline, gpu_profile(), options);
  std::vector<Program> heats(tilings, {plan, {}});
  for (size_t k = 0; k < plan.size(); ++k) {
    std::vector<Kernel> kernels = sample_tilings(pipeline, plan[k].group, tilings);
    for (size_t heat = 0; heat < kernels.size(); ++heat) heats[heat].plan[k] = std::move(kernels[heat]);
  }
  for (Program& heat : heats) heat.compile(pipeline, queue, CompileQueue::Turn::last);
  return {text,
          {std::make_shared<const Pipeline>(std::move(pipeline)),
           {std::make_shared<const Image>(cli::make_bench_image(info, 0))}},
          std::move(heats)};
}

void print_row(const Subject& subject, const Program& heat, size_t k, double us) {
  const Schedule& schedule = heat.plan[k].schedule;
  const Demand& demand = schedule.demand;
  const Binary& binary = heat.binaries[k]->binary({});
  std::cout << subject.chain << ',' << k << ',' << schedule.block.width << 'x' << schedule.block.height;
  for (const auto& [region, patch] : schedule.phases) {
    std::cout << ' ' << region.width() << 'x' << region.height() << '/' << patch.width << 'x' << patch.height;
  }
  std::cout << ',' << us << ',' << schedule.us << ',' << binary.registers << ',' << binary.local_bytes << ','
            << demand.registers << ',' << demand.threads << ',' << demand.shared_bytes << ',' << demand.blocks
            << ',' << demand.bytes << ',' << demand.barriers;
  for (const Work& work : {demand.warps, demand.path}) {
    std::cout << ',' << work.instructions << ',' << work.half_rate << ',' << work.special << ','
              << work.transactions << ',' << work.loaded << ',' << work.waits << ',' << work.code;
  }
  std::cout << '\n';
}

void sweep(size_t tilings, std::span<char*> chains) {
  Gpu gpu;
  CompileQueue queue(gpu_profile().architecture);
  std::vector<Subject> subjects;
  for (const char* chain : chains) subjects.push_back(make_subject(chain, tilings, queue));

  std::cout << "chain,kernel,layout,us,predicted_us,true_registers,local_bytes,registers,threads,"
               "shared_bytes,"
               "blocks,bytes,barriers,instructions,half_rate,special,transactions,loaded,waits,code,path_"
               "instructions,"
               "path_half_rate,path_special,path_transactions,path_loaded,path_waits,path_code\n";
  for (const Subject& subject : subjects) {
    for (const Program& heat : subject.heats) {
      gpu.tidy();
      const RunReport report = time_program(gpu, subject.job, heat, Effort::benchmark, {});
      for (size_t k = 0; k < heat.plan.size(); ++k) print_row(subject, heat, k, report.kernels[k].us);
    }
    std::cout.flush();
  }
}

}  // namespace
}  // namespace fuselab

int main(int argc, char** argv) {
  try {
    if (argc < 3) throw std::invalid_argument("usage: fuselab-sweep TILINGS CHAIN... > sweep.csv");
    fuselab::sweep(std::stoul(argv[1]), {argv + 2, argv + argc});
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
