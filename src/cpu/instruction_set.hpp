// Which vector instructions this processor has.
#pragma once

#include <string>
#include <vector>

#include "cpu/routines.hpp"

namespace fuselab::cpu {

struct InstructionSet {
  const char* name;     // "AVX-512"
  const char* setting;  // "avx512", as FUSELAB_CPU_ISA spells it.
  const Routines* routines;
};

// Narrowest first.
std::vector<InstructionSet> supported_instruction_sets();

// The widest one, or the widest up to what the environment variable FUSELAB_CPU_ISA names.
InstructionSet choose_instruction_set();

// "AMD EPYC"
std::string processor_name();

}  // namespace fuselab::cpu
