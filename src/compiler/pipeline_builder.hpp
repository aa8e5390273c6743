// Collects stages while a graph is lowered: it merges equal ones, and drops those that nothing uses.
#pragma once

#include <optional>
#include <unordered_map>

#include "compiler/pipeline.hpp"
#include "compiler/resample_table.hpp"

namespace fuselab {

// What flows along a wire. A filter's lower() sees only the size.
struct Picture {
  StageId colour = 0;
  std::optional<StageId> alpha;
  int width = 0, height = 0;
};

class PipelineBuilder {
 public:
  explicit PipelineBuilder(const Pipeline* previous) : previous_(previous) {}

  // The stages that follow belong to this node, and take its border.
  void begin_node(const std::string& id, Border border);

  Picture load(int image, const ImageInfo& info);
  void store(const Picture& picture, const ImageInfo& info);
  // A point or stencil stage, complete but for its node, border, size and hashes.
  StageId add_math(Stage stage);
  // `identity` is equal for stages that list the same taps.
  StageId add_resample(StageId input, const kernels::Resample& access, const ListTaps& list_taps,
                       uint64_t identity);

  [[nodiscard]] const Stage& operator[](StageId id) const { return pipeline_[id]; }
  [[nodiscard]] Picture picture(StageId colour, std::optional<StageId> alpha = {}) const;

  Pipeline finish(std::vector<Port> inputs, bool for_screen) &&;

 private:
  StageId add(Stage stage);
  [[nodiscard]] std::shared_ptr<const ResampleTable> known_table(uint64_t hash) const;
  void drop_dead_stages();

  Pipeline pipeline_;
  const Pipeline* previous_;
  Border border_ = Border::clamp;
  std::unordered_map<uint64_t, StageId> by_content_;
};

// Sets Pipeline::shape from everything else.
void seal(Pipeline& pipeline);

}  // namespace fuselab
