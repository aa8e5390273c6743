// Helps to search the text of a C++ header.
#pragma once

#include <algorithm>
#include <string>

namespace fuselab {

inline bool is_in_word(char c) {
  return c == '_' || (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

// With spaces in place of comments and of what strings hold, so that every position stays as it is.
inline std::string code_of(std::string text) {
  for (size_t at = 0; at < text.size();) {
    const bool is_string = text[at] == '"';
    size_t end = at + 1;
    if (is_string) {
      for (++at; end < text.size() && text[end] != '"' && text[end] != '\n';)
        end += text[end] == '\\' ? 2 : 1;
    } else if (text.compare(at, 2, "//") == 0) {
      end = text.find('\n', at);
    } else if (text.compare(at, 2, "/*") == 0) {
      end = std::min(text.find("*/", at + 2), text.size()) + 2;
    } else {
      ++at;
    }
    for (; at < std::min(end, text.size()); ++at) text[at] = text[at] == '\n' ? '\n' : ' ';
    if (is_string) ++at;
  }
  return text;
}

}  // namespace fuselab
