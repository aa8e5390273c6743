// What the two halves of the emitter share: indented lines, and the names that a kernel gives its values.
#pragma once

#include <algorithm>
#include <array>
#include <string>

#include "compiler/kernel_arguments.hpp"
#include "compiler/plan.hpp"

namespace fuselab::emitting {

// Numbers go through to_string, which no locale changes.
template <class... Parts>
std::string text(const Parts&... parts) {
  std::string joined;
  const auto append = [&]<class Part>(const Part& part) {
    if constexpr (std::is_integral_v<Part>) {
      joined += std::to_string(part);
    } else {
      joined += part;
    }
  };
  (append(parts), ...);
  return joined;
}

inline std::string text_of(Border border) {
  constexpr std::array names{"clamp", "mirror", "wrap", "zero"};
  return text("Border::", names.at(static_cast<size_t>(border)));
}

inline std::string text_of(Rect rect) {
  return text(rect.x0, ", ", rect.y0, ", ", rect.width(), ", ", rect.height());
}

class KernelWriter {
 public:
  KernelWriter(const Pipeline& whole, const Kernel& part)
      : pipeline(whole), kernel(part), group(part.group), flow(part.flow), schedule(part.schedule) {}

 protected:
  template <class... Parts>
  void line(const Parts&... parts) {
    if (sizeof...(parts) > 0) source.append(2 * depth, ' ');
    source += text(parts..., "\n");
  }
  template <class... Parts>
  void open(const Parts&... parts) {
    line(parts...);
    ++depth;
  }
  void close(const char* ending) {
    --depth;
    line(ending);
  }

  // Values are numbered within the kernel: first what it reads, then its stages.
  [[nodiscard]] std::string named(const char* prefix, StageId id) const {
    const auto read = std::ranges::find(group.reads, id);
    if (read != group.reads.end()) return text(prefix, read - group.reads.begin());
    return text(prefix,
                std::ssize(group.reads) + (std::ranges::find(group.stages, id) - group.stages.begin()));
  }
  [[nodiscard]] std::string value(StageId id) const { return named("v", id); }
  [[nodiscard]] std::string size_of(StageId id) const {
    return named("args.size", size_owner(pipeline, group, id, kernel.generic));
  }
  [[nodiscard]] std::string frame_of(int phase) const {
    const auto resampler = flow.phases[phase].frame;
    return resampler ? named("frame", *resampler) : "frame";
  }
  [[nodiscard]] std::string texture_type(StageId id) const {
    return text("Textured<", buffer_type(pipeline, id), ">");
  }

  const Pipeline& pipeline;
  const Kernel& kernel;
  const Group& group;
  const Dataflow& flow;
  const Schedule& schedule;
  std::string source;
  size_t depth = 0;
};

// The part of the kernel's body that does the work, in the names that emit.cpp declares.
std::string emit_phases(const Pipeline& pipeline, const Kernel& kernel);

}  // namespace fuselab::emitting
