// Finds the mistakes in a user's header that need no compiler, and quotes the line of any mistake.
#pragma once

#include "graph/user_filters.hpp"

namespace fuselab {

constexpr const char* functions_advice =
    "The math has + - * / < <= > >=, select, fma, min, max, abs, round_down, sqrt, exp2, log2, pow and "
    "reciprocal.";

FilterMistake mistake_at(const UserFilter& filter, int line, std::string message, std::string advice);

// Throws a UserFilterError that quotes the line.
[[noreturn]] void refuse_filter(const UserFilter& filter, int line, std::string message,
                                std::string advice = {});

// Throws a UserFilterError. `code` is the filter's text, with blanks for comments and for what strings hold.
void check_header(const UserFilter& filter, std::string_view code);

}  // namespace fuselab
