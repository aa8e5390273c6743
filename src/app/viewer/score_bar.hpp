// The lines under the pictures: a difference's legend, the reference, the scores, and what they cover.
#pragma once

#include "app/document/file_commands.hpp"
#include "app/viewer/live_comparison.hpp"

namespace fuselab {

// A, if the user has not chosen it, shows the reference. An empty path removes it.
void set_reference(ViewState& view, const std::filesystem::path& path);
void choose_reference(Lab& lab, FileCommands& files);

// One line: the kind, the gain, the ramp and what it means.
void draw_difference_legend(const ImRect& area, ViewState& view, std::optional<float> largest_difference,
                            double full_scale, Probe& probe);

// It grows by the lines of a warning.
float score_bar_height(float width, const LiveScores& scores);
// `selecting` is set while the next drag on a picture is to select the region.
void draw_score_bar(const ImRect& area, Lab& lab, const LiveScores& scores, bool& selecting,
                    FileCommands& files, Probe& probe);

}  // namespace fuselab
