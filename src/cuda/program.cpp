#include "cuda/program.hpp"

#include <algorithm>

#include "compiler/emit.hpp"

namespace fuselab {

void Program::compile(const Pipeline& pipeline, CompileQueue& queue, CompileQueue::Turn turn) {
  if (binaries.empty()) {
    for (const Kernel& kernel : plan) binaries.push_back(queue.request(emit(pipeline, kernel), turn));
  } else if (turn == CompileQueue::Turn::next) {
    for (const auto& binary : binaries) queue.hurry(binary);
  }
}

bool Program::is_compiled() const {
  return !binaries.empty() && std::ranges::all_of(binaries, &Compilation::is_done);
}

void Program::wait(const std::stop_token& stop) const {
  for (const auto& binary : binaries) static_cast<void>(binary->binary(stop));
}

double Program::predicted_us() const {
  double us = 0;
  for (const Kernel& kernel : plan) us += kernel.schedule.us;
  return us;
}

}  // namespace fuselab
