// Reading and safely writing whole files, and the folders that the programs use.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace fuselab {

// Both throw an Error that names the file and the cause.
std::string read_file(const std::filesystem::path& path);
// Writes beside `path`, flushes and renames, so a full disk or a kill never damages an existing file.
void write_file(const std::filesystem::path& path, std::string_view bytes);

// $XDG_CACHE_HOME/fuselab, or ~/.cache/fuselab. It may not exist yet.
std::filesystem::path cache_folder();
// Where the running program is.
std::filesystem::path program_folder();

}  // namespace fuselab
