// What a GPU can tell of its kernels besides their times.
#pragma once

#include <map>

#include "backend/backend.hpp"
#include "compiler/plan.hpp"

namespace fuselab {

// What the compiler made of one kernel.
struct KernelAttributes {
  int registers = 0;        // Of one thread. 0 where only the driver could tell.
  int local_bytes = 0;      // Of one thread: spills, and arrays that did not stay in registers.
  int resident_blocks = 0;  // On one multiprocessor. 0 where no driver was asked.
};

struct CompiledPlan {
  Plan plan;
  std::map<std::string, KernelAttributes> attributes;  // By generated source, the passes' too.
};

// One stretch of a run.
struct Span {
  enum class Kind { upload, gap, kernel, download };

  Kind kind = Kind::kernel;
  double us = 0;
  size_t kernel = 0;  // That runs, or that the gap comes before.
  int64_t bytes = 0;  // Of a transfer.
};

// A run from an image in host memory to a result there. Gaps are derived, and the rest is measured.
struct Timeline {
  std::vector<Span> spans;  // One after another.
  RunReport report;

  [[nodiscard]] double us() const;
  [[nodiscard]] double us(Span::Kind kind) const;
};

// For the back end's own thread.
class Instruments {
 public:
  virtual ~Instruments() = default;

  [[nodiscard]] virtual const DeviceProfile& card() const = 0;
  // The plan that runs, after any tuning, with what the driver says of each kernel.
  virtual CompiledPlan plan(const Job& job, Mode mode, const std::stop_token& stop) = 0;
  // Bytes read and written together, in a copy too large for the cache. It is measured once.
  virtual double copy_gb_per_s() = 0;
  virtual Timeline timeline(const Job& job, Mode mode, const std::stop_token& stop) = 0;
  // The clock cycles of one read that waits for the last, with the reads spread over `bytes`.
  virtual double read_latency(int64_t bytes, bool through_texture, const std::stop_token& stop) = 0;
  // A Canvas::surface like the window's, that needs no OpenGL. It lasts until one of another size is used.
  virtual uint64_t scratch_surface(Size size) = 0;
};

// On any back end. The CPU's has only kernels.
Timeline record_timeline(Backend& backend, const Job& job, Mode mode, const std::stop_token& stop = {});

}  // namespace fuselab
