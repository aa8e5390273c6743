// Pictures of what kernels do: the roofline, the timeline, and tiles over the image.
#pragma once

#include <functional>

#include "app/probe.hpp"
#include "app/viewer/pixel_labels.hpp"
#include "backend/instruments.hpp"
#include "engine/inspecting/inspection.hpp"

namespace fuselab {

// Each kernel's rate of arithmetic against its operations a byte, under the card's two roofs. Returns the
// kernel that was clicked. `colours` has one for each.
std::optional<size_t> draw_roofline(const Inspection& inspection, std::span<const ImU32> colours,
                                    size_t selected, ImVec2 size);

// Both plans to one scale and, where transfers would dwarf them, their kernels again to another. `on_click`
// is told of a click on a kernel.
void draw_timelines(const PerMode<Timeline>& timelines, Probe& probe,
                    const std::function<void(Mode, size_t)>& on_click);

// Hangs from `top`, as far as the pane allows.
void draw_caption(const ShownPane& pane, ImVec2 top, const std::string& text, ImU32 colour);

// The grid of blocks, and the apron and patches of the one under the pointer. The pane shows the kernel's
// image.
void draw_tiles(const ShownPane& pane, const InspectedKernel& kernel, ImU32 colour, Probe& probe);

}  // namespace fuselab
