// Where lessons come from: those of assets/lessons, which are built in, and files. Each may have a recording.
#pragma once

#include "engine/lessons/lesson.hpp"

namespace fuselab::lessons {

struct Listing {
  std::string name, title, summary;  // The name of 01_fusion.json is "fusion".
};

// In the order of the course.
const std::vector<Listing>& built_in_lessons();

// A built-in lesson's name or number, or else a path. Errors name the file.
Lesson open_lesson(const std::string& name_or_path);

// Whether it is JSON with steps, as a graph never is.
bool is_lesson_file(const std::filesystem::path& path);

// Beside NAME.json lies NAME.recorded.json.
std::filesystem::path recording_path(const std::filesystem::path& lesson);
bool is_recording_file(std::string_view path);
// In the order of the lesson's cases, one a line.
std::string format_recording(const Lesson& lesson);

// A hash of all that decides a case's numbers. Its label and the lesson's text are no part of it.
std::string definition_of(const Case& one);
// Without a GPU, such a case can only show its recording.
bool needs_gpu(const Case& one);
// Null if the case has changed since it was recorded, or never was.
const Readings* recorded(const Recording& recording, const Case& one);

}  // namespace fuselab::lessons
