// The whole of fuselab-cli as a function.
#pragma once

#include <iosfwd>
#include <string>
#include <vector>

namespace fuselab::cli {

// `arguments` leave out the program's name. Returns the exit status: 0 done, 1 failed, 2 wrong usage.
int run(const std::vector<std::string>& arguments, std::ostream& out, std::ostream& err);

}  // namespace fuselab::cli
