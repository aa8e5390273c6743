// All that the parts of an exported file are written from, and the functions that write them.
#pragma once

#include "compiler/plan.hpp"
#include "export/export.hpp"
#include "export/header_bundle.hpp"
#include "export/node_recipe.hpp"
#include "export/source_words.hpp"

namespace fuselab {

struct Blueprint {
  CudaFileOptions options;
  Space space;
  ExportedFile summary;             // All but the text.
  std::vector<NodeRecipe> recipes;  // Each after its inputs.
  std::shared_ptr<const Pipeline> pipeline;
  Plan plan;
};

// "input", "input2" and so on.
inline std::string numbered(const char* stem, size_t index) {
  return index == 0 ? stem : stem + std::to_string(index + 1);
}

inline const char* sample_type(Depth depth) {
  return depth == Depth::u8 ? "std::uint8_t" : (depth == Depth::u16 ? "std::uint16_t" : "float");
}

// Of the images that launch() takes. It ends with a comma.
std::string image_names(const Pipeline& pipeline);

// `start`, those images' declarations, the `others` and a closing bracket, in lines that fit.
std::string signature(std::string start, const Pipeline& pipeline, std::initializer_list<const char*> others);

// The opening comment, and the declarations that a caller needs.
std::string write_interface(const Blueprint& blueprint);

// The kernels, and `struct Launch`, which works out their arguments and queues them. It adds the headers that
// they need.
std::string write_launch(const Blueprint& blueprint, HeaderBundle& headers);

}  // namespace fuselab
