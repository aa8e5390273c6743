// The searchable list from which a node is added.
#pragma once

#include <string>

#include "app/probe.hpp"
#include "graph/catalog.hpp"

namespace fuselab {

class FilterMenu {
 public:
  void open(ImVec2 position);
  // Call it every frame, in the window that called open(). Returns the filter in the frame that it is chosen.
  const FilterSpec* draw(Probe& probe);

 private:
  std::string search_;
  int highlighted_ = 0;
  ImVec2 position_;
};

}  // namespace fuselab
