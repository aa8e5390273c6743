#include "compiler/user_header.hpp"

#include <algorithm>

#include "compiler/code_text.hpp"
#include "compiler/header_mistakes.hpp"
#include "core/text.hpp"

namespace fuselab {
namespace scanning {

std::vector<std::string_view> lines_of(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    lines.push_back(text.substr(0, text.find('\n')));
    text.remove_prefix(std::min(lines.back().size() + 1, text.size()));
  }
  return lines;
}

int line_at(std::string_view text, size_t position) {
  return position == nowhere ? 0 : 1 + static_cast<int>(std::ranges::count(text.substr(0, position), '\n'));
}

size_t find_word(std::string_view code, std::string_view word, size_t from) {
  for (size_t at = code.find(word, from); at != nowhere; at = code.find(word, at + 1)) {
    const size_t end = at + word.size();
    if ((at == 0 || !is_in_word(code[at - 1])) && (end == code.size() || !is_in_word(code[end]))) return at;
  }
  return nowhere;
}

size_t find_word_before(std::string_view code, std::string_view word, std::string_view sign, size_t from) {
  for (size_t at = find_word(code, word, from); at != nowhere; at = find_word(code, word, at + 1)) {
    const size_t next = code.find_first_not_of(" \t\n", at + word.size());
    if (next != nowhere && code.substr(next).starts_with(sign)) return at;
  }
  return nowhere;
}

size_t find_declared(std::string_view code, std::string_view keyword, std::string_view name, size_t from) {
  for (size_t at = find_word(code, keyword, from); at != nowhere; at = find_word(code, keyword, at + 1)) {
    const size_t next = code.find_first_not_of(" \t\r\n", at + keyword.size());
    if (next != nowhere && find_word(code.substr(next, name.size() + 1), name) == 0) return next;
  }
  return nowhere;
}

}  // namespace scanning

using namespace scanning;

namespace {

// As kernels/CMakeLists.txt names it: box_blur has BoxBlur.
std::string struct_name(std::string_view name) {
  std::string type;
  bool starts_word = true;
  for (const char c : name) {
    if (c != '_') type += starts_word && is_lower_letter(c) ? static_cast<char>(c - 'a' + 'A') : c;
    starts_word = c == '_';
  }
  return type;
}

void move_to_own_namespace(UserFilter& filter, std::string_view code) {
  const std::string own = "own_" + filter.spec.name;
  std::vector<size_t> openings;
  for (size_t at = 0; (at = find_declared(code, "namespace", "kernels", at)) != nowhere;) {
    at += std::string_view("kernels").size();
    if (trimmed(code.substr(at)).starts_with('{')) openings.insert(openings.begin(), at);
  }
  if (openings.empty()) {
    refuse_filter(filter, line_with(filter, "struct"), "the struct is not in namespace kernels",
                  "Put `namespace kernels {` before it, and `}` after.");
  }
  for (const size_t at : openings) filter.text.insert(at, "::" + own);
  if (!filter.text.ends_with('\n')) filter.text += '\n';
  filter.text += "namespace kernels { using " + own + "::" + filter.type + "; }\n";
}

}  // namespace

UserFilter read_user_header(const std::filesystem::path& file, std::string text) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  if (text.starts_with(byte_order_mark)) text.erase(0, byte_order_mark.size());
  std::erase(text, '\r');
  UserFilter filter;
  filter.file = file;
  filter.spec.name = file.stem().string();
  filter.type = struct_name(filter.spec.name);
  filter.text = std::move(text);

  const std::string code = code_of(filter.text);
  check_header(filter, code);
  move_to_own_namespace(filter, code);
  return filter;
}

int line_with(const UserFilter& filter, std::string_view word) {
  return line_at(filter.text, find_word(code_of(filter.text), word));
}

std::vector<MemberMention> members_described(const UserFilter& filter) {
  const std::string code = code_of(filter.text);
  const std::string pointer = "&" + filter.type + "::";
  std::vector<MemberMention> members;
  for (size_t at = code.find(pointer); at != nowhere; at = code.find(pointer, at + 1)) {
    const auto name = code.begin() + static_cast<std::ptrdiff_t>(at + pointer.size());
    members.push_back({{name, std::find_if_not(name, code.end(), is_in_word)}, line_at(code, at)});
  }
  return members;
}

}  // namespace fuselab
