// Finds what is wrong with a user's header, and on which line: from its text, and from a compiler's log.
#pragma once

#include "graph/user_filters.hpp"

namespace fuselab {

// The first line on which this word stands outside comments and strings, or 0.
int line_with(const UserFilter& filter, std::string_view word);

struct MemberMention {
  std::string name;
  int line = 0;
};

// Each &Struct::member, in the order of the text, which is that of describe().
std::vector<MemberMention> members_described(const UserFilter& filter);

// Throws a UserFilterError that quotes the line.
[[noreturn]] void refuse_filter(const UserFilter& filter, int line, std::string message,
                                std::string advice = {});

// Names the filter after its file, and gives it the text. What the text declares moves to a namespace of its
// own, on the same lines, so that two headers' helpers never clash in one kernel. Throws a UserFilterError
// for the usual mistakes that need no compiler. `header` and `code` are left to fill in.
UserFilter read_user_header(const std::filesystem::path& file, std::string text);

// From the output of g++, clang or NVRTC. An error deep in a template is put on the user's line that led
// there. Never empty.
std::vector<FilterMistake> mistakes_in_log(const UserFilter& filter, std::string_view log);

}  // namespace fuselab
