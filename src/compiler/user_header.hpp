// The text of a user's header: reading it in, and finding words in it.
#pragma once

#include "graph/user_filters.hpp"

namespace fuselab {

// Names the filter after its file, and gives it the text. What the text declares moves to a namespace of its
// own, on the same lines, so that two headers' helpers never clash in one kernel. Throws a UserFilterError
// for the usual mistakes that need no compiler. `header` and `code` are left to fill in.
UserFilter read_user_header(const std::filesystem::path& file, std::string text);

// The first line on which this word stands outside comments and strings, or 0.
int line_with(const UserFilter& filter, std::string_view word);

struct MemberMention {
  std::string name;
  int line = 0;
};

// Each &Struct::member, in the order of the text, which is that of describe().
std::vector<MemberMention> members_described(const UserFilter& filter);

// For those who search such text, or a compiler's words about it.
namespace scanning {

constexpr size_t nowhere = std::string_view::npos;

inline bool contains(std::string_view text, std::string_view part) { return text.find(part) != nowhere; }
inline bool is_lower_letter(char c) { return c >= 'a' && c <= 'z'; }

std::vector<std::string_view> lines_of(std::string_view text);
// From 1, and 0 for nowhere.
int line_at(std::string_view text, size_t position);

size_t find_word(std::string_view code, std::string_view word, size_t from = 0);
// Where `word` stands before `sign`, with or without blanks, as in "std ::".
size_t find_word_before(std::string_view code, std::string_view word, std::string_view sign, size_t from = 0);
// Where `name` follows `keyword`, as in "struct Gamma".
size_t find_declared(std::string_view code, std::string_view keyword, std::string_view name, size_t from = 0);

}  // namespace scanning
}  // namespace fuselab
