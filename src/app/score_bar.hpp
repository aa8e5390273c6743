// The line under the pictures: the reference, the scores, and what they cover.
#pragma once

#include "app/file_commands.hpp"
#include "app/live_comparison.hpp"

namespace fuselab {

// A, if the user has not chosen it, shows the reference. An empty path removes it.
void set_reference(ViewState& view, const std::filesystem::path& path);
void choose_reference(Lab& lab, FileCommands& files);

// It grows by the lines of a warning.
float score_bar_height(float width, const ViewState& view, const LiveScores& scores);
// `selecting` is set while the next drag on a picture is to select the region.
void draw_score_bar(const ImRect& area, Lab& lab, const LiveScores& scores, bool& selecting,
                    FileCommands& files, Probe& probe);

}  // namespace fuselab
