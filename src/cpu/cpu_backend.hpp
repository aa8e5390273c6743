// The back end that needs no GPU.
#pragma once

#include <memory>

#include "backend/backend.hpp"

namespace fuselab {

std::unique_ptr<Backend> make_cpu_backend();

}  // namespace fuselab
