// Finds the program for a job: it plans once for each shape of pipeline, and plans again around any spill.
#pragma once

#include <memory>
#include <unordered_map>

#include "backend/backend.hpp"
#include "cuda/program.hpp"
#include "cuda/tuning_log.hpp"

namespace fuselab {

class Programs {
 public:
  explicit Programs(const DeviceProfile& device);

  // With its compiles not yet started. `changing` is as in GroupingOptions.
  std::shared_ptr<Program> planned(const Job& job, Mode mode, const std::vector<bool>& changing = {});
  // Starts the compiles, and returns nothing until they are done. A program that spills serves here until
  // its successor is ready; compiled() waits for that one.
  std::shared_ptr<Program> if_compiled(const Job& job, Mode mode, const std::vector<bool>& changing = {});
  std::shared_ptr<Program> compiled(const Job& job, Mode mode, const std::stop_token& stop);

  // For a pipeline with unpacked inputs. Its kernels are few, so they are kept for good.
  Program generic(const Pipeline& pipeline, CompileQueue::Turn turn);

  // Drops this shape's programs: all of them, or only those still compiling, which calls their compiles off.
  void forget(uint64_t shape, bool only_unfinished);

  [[nodiscard]] const DeviceProfile& device() const { return device_; }
  CompileQueue& queue() { return queue_; }
  [[nodiscard]] int64_t compiles() const { return queue_.compiles(); }
  TuningLog& log() { return log_; }

 private:
  struct Entry {
    std::shared_ptr<Program> program, spilled;
    uint64_t shape = 0;
    int64_t last_use = 0;
  };

  Entry& entry_for(const Job& job, Mode mode, const std::vector<bool>& changing);
  bool learn_spills(const Pipeline& pipeline, const Program& program);

  DeviceProfile device_;
  CompileQueue queue_;
  TuningLog log_;
  std::unordered_map<uint64_t, Entry> entries_;
  std::vector<std::shared_ptr<Compilation>> generic_binaries_;
  int64_t uses_ = 0;
};

inline uint64_t plan_key(const Pipeline& pipeline, Mode mode) {
  return pipeline.shape + static_cast<uint64_t>(mode);
}

}  // namespace fuselab
