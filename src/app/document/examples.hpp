// The example graphs of assets/examples, which are built into the program.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace fuselab {

struct Example {
  std::string title;  // "Soft glow", for soft_glow.json.
  std::string_view json;
};

// In the order of their titles.
const std::vector<Example>& examples();
// The one that the lab opens on.
const Example& opening_example();

}  // namespace fuselab
