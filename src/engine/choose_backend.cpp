#include "engine/choose_backend.hpp"

#include "core/error.hpp"
#include "cpu/cpu_backend.hpp"
#include "cuda/cuda_backend.hpp"

namespace fuselab {

ChosenBackend choose_backend(BackendChoice choice) {
  if (choice == BackendChoice::cpu) return {make_cpu_backend(), ""};
  try {
    return {make_cuda_backend(), ""};
  } catch (const Error& error) {
    if (choice == BackendChoice::cuda) throw;
    return {make_cpu_backend(), error.what()};
  }
}

}  // namespace fuselab
