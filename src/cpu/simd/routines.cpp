// Builds the table of routines.hpp for the instruction set that the compiler was given, under the name
// ROUTINES.
#include "cpu/routines.hpp"

#include <immintrin.h>

#include <cstddef>
#include <cstdint>

// With no name, this namespace keeps each instruction set's copy of the filters to itself.
namespace {
#include "cpu/simd/packing_loops.hpp"
#include "cpu/simd/resample_loops.hpp"
#include "cpu/simd/stage_loops.hpp"
// The filters come last, when the vector's operations are known.
#include "all_definitions.hpp"

#define ROUTINE(Stage, header) simd::routine_for<kernels::Stage>(#Stage),
constexpr fuselab::cpu::StageRoutine stage_routines[] = {FOR_EACH_FILTER(ROUTINE) FOR_EACH_STAGE(ROUTINE)};
#undef ROUTINE
}  // namespace

// Constant, so that no code from this file runs before the processor is known to have the instructions.
constinit const fuselab::cpu::Routines fuselab::cpu::ROUTINES{
    .vector_width = kernels::vector_width,
    .stages = stage_routines,
    .stage_count = sizeof stage_routines / sizeof stage_routines[0],
    .resample_down = simd::resample_down,
    .resample_across = simd::resample_across,
    .unpack = simd::unpack,
    .pack = simd::pack,
};
