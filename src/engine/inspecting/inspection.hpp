// The facts of a plan's kernels, on any machine: from the GPU where there is one, or else for a chosen card.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/device_profile.hpp"
#include "engine/candidate.hpp"

namespace fuselab {

enum class Basis {
  measured,  // Timed on this machine's GPU, or read from its driver.
  derived,   // Worked out from the plan, the compiler's report or the card's data.
};

constexpr const char* name_of(Basis basis) { return basis == Basis::measured ? "measured" : "derived"; }

struct Fact {
  std::string key, label;      // "shared_bytes", "Shared memory"
  std::vector<double> values;  // One; a width and a height; or none, for a fact in words.
  std::string text;            // With its unit: "12544 B a block".
  Basis basis = Basis::derived;
  std::string help;
};

// Null if there is none, as for registers without NVRTC.
const Fact* find_fact(const std::vector<Fact>& facts, std::string_view key);

// One compiled function. Its facts: grid, threads, shared_bytes; once it is compiled, also registers,
// spill_bytes, resident_blocks, occupancy (in percent) and occupancy_limit.
struct InspectedFunction {
  std::string name;  // Only a pass's have one.
  std::string source;
  std::vector<Fact> facts;
};

// Its facts: us, bytes_per_pixel, operations_per_pixel, operations_per_byte, gb_per_s, goperations_per_s and
// bound; unless it is a pass, also tile, apron, pixels_per_thread, barriers and operations_with_aprons.
struct InspectedKernel {
  KernelReport report;
  double estimated_us = 0;
  std::vector<Fact> facts;
  std::vector<InspectedFunction> functions;  // A pass may have several, or none.
  std::string note;                          // What the facts leave out.

  Size image, tile;           // Of its results, and of one block's. A pass has no tile.
  Size apron;                 // How far beyond its tile a block reads.
  std::vector<Rect> regions;  // What a block computes into shared memory, from its tile's corner.

  // Its own, or else its first function's.
  [[nodiscard]] const Fact* fact(std::string_view key) const;
};

struct Inspection {
  DeviceProfile card;
  bool on_this_gpu = false;
  std::vector<Fact> roofs;  // copy_gb_per_s and peak_goperations_per_s.
  std::vector<InspectedKernel> kernels;
  std::string note;  // Why registers are missing, if they are.
};

struct InspectionOptions {
  std::string card;     // A key of known_cards(). Empty for this machine's GPU or, with none, the first.
  bool compile = true;  // Without this, a chosen card's answer comes at once, but with no registers.
  Effort effort = Effort::glance;
};

// For a chosen card the job needs no input images.
Inspection inspect(Backend& backend, const Job& asked, Mode mode, const InspectionOptions& options = {},
                   const std::stop_token& stop = {});

struct SourceFile {
  std::string path;
  std::string text;

  bool operator==(const SourceFile&) const = default;
};

// The filters, stages and passes that generated source includes; then, if asked for, lib/gpu's tools.
std::vector<SourceFile> headers_called_by(std::string_view source, bool with_tools);

}  // namespace fuselab
