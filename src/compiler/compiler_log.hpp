// Puts a compiler's errors on the lines of a user's header.
#pragma once

#include "graph/user_filters.hpp"

namespace fuselab {

// From the output of g++, clang or NVRTC. An error deep in a template is put on the user's line that led
// there. Never empty.
std::vector<FilterMistake> mistakes_in_log(const UserFilter& filter, std::string_view log);

}  // namespace fuselab
