// A plan with its kernels' binaries. It serves every pipeline of the same shape.
#pragma once

#include <memory>
#include <vector>

#include "compiler/plan.hpp"
#include "cuda/compile_queue.hpp"

namespace fuselab {

struct Program {
  Plan plan;
  std::vector<std::shared_ptr<Compilation>> binaries;  // One for each kernel, once compile() is called.

  // Starts the compiles, or moves them up the queue.
  void compile(const Pipeline& pipeline, CompileQueue& queue,
               CompileQueue::Turn turn = CompileQueue::Turn::next);
  [[nodiscard]] bool is_compiled() const;
  void wait(const std::stop_token& stop) const;

  [[nodiscard]] double predicted_us() const;
};

}  // namespace fuselab
