// From the text of a user's header to a filter that is known to compile for both back ends, and to run.
#pragma once

#include <stop_token>

#include "graph/user_filters.hpp"

namespace fuselab {

// The result is not in the catalog until it is installed. Throws a UserFilterError for whatever is wrong.
const UserFilter* load_user_filter(const std::filesystem::path& file, std::string text,
                                   const std::stop_token& stop);

}  // namespace fuselab
