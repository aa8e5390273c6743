// Turns --backend into a back end.
#pragma once

#include <memory>
#include <string>

#include "backend/backend.hpp"

namespace fuselab {

enum class BackendChoice { automatic, cuda, cpu };

struct ChosenBackend {
  std::unique_ptr<Backend> backend;
  std::string why_not_gpu;  // Set when `automatic` had to take the CPU.
};

// Throws when `cuda` is asked for and cannot be had.
ChosenBackend choose_backend(BackendChoice choice);

}  // namespace fuselab
