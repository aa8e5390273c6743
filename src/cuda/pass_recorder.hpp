// Turns a whole-image pass into steps that queue its work on the GPU.
#pragma once

#include <map>

#include "compiler/passes.hpp"
#include "cuda/gpu.hpp"
#include "cuda/pass_textures.hpp"
#include "cuda/program.hpp"

namespace fuselab {

// The launches and library calls of one kernel of a plan.
struct Steps {
  std::vector<kernels::GpuWork::Step> queue;
  bool waits = false;  // A step waits for the GPU, so no CUDA graph can hold it.
  std::string note;    // Why it runs on the CPU, if it does.
};

// It owns the passes' memory, and so must outlive their steps. They run one after another, and share scratch.
class PassRecorder {
 public:
  Steps record(Gpu& gpu, const Pipeline& pipeline, StageId id, const Program& program,
               const std::vector<DeviceBuffer>& buffers, const std::stop_token& stop);

 private:
  class Work;
  std::multimap<int64_t, DeviceBuffer> scratch_;  // By size.
  std::vector<DeviceBuffer> tables_;
  PassTextures textures_;
};

}  // namespace fuselab
