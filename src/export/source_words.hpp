// Turns names and numbers into words of C++. It is the only way for a user's text to reach an exported file.
#pragma once

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <set>
#include <string>

#include "core/text.hpp"

namespace fuselab {

// Lower-case letters, digits and single underscores, and no word that C++ or its headers have taken.
inline std::string identifier_from(std::string_view text) {
  constexpr size_t longest = 48;
  constexpr std::string_view taken =
      " alignas alignof and and_eq asm assert auto bitand bitor bool break case catch char char8_t "
      "char16_t char32_t class co_await co_return co_yield compl concept const const_cast consteval "
      "constexpr constinit continue decltype default delete do double dynamic_cast else enum errno "
      "explicit export extern false float for friend fuselab goto if inline int linux long "
      "math_errhandling mutable namespace new noexcept not not_eq nullptr operator or or_eq private "
      "protected public register reinterpret_cast requires return short signed sizeof static "
      "static_assert static_cast std stderr stdin stdout struct switch template this thread_local throw "
      "true try typedef typeid typename typeof union unix unsigned using virtual void volatile wchar_t "
      "while xor xor_eq ";
  std::string word;
  for (const char letter : lower_case(text.substr(0, longest))) {
    if ((letter >= 'a' && letter <= 'z') || (letter >= '0' && letter <= '9')) {
      word += letter;
    } else if (!word.empty() && word.back() != '_') {
      word += '_';
    }
  }
  if (word.ends_with('_')) word.pop_back();
  if (word.empty()) return "unnamed";
  const bool is_usable = word.front() > '9' && taken.find(" " + word + " ") == std::string_view::npos;
  return is_usable ? word : "my_" + word;
}

// The same, with a number added if `used` has it already.
inline std::string new_identifier(std::string_view text, std::set<std::string>& used) {
  const std::string stem = identifier_from(text);
  std::string word = stem;
  for (int number = 2; !used.insert(word).second; ++number) word = stem + "_" + std::to_string(number);
  return word;
}

// For a // comment or a string literal, neither of which it can end or continue.
inline std::string harmless(std::string_view text, size_t longest = 60) {
  std::string plain(text.substr(0, longest));
  std::ranges::replace_if(plain, [](char letter) { return letter >= 0 && letter < ' '; }, ' ');
  std::ranges::replace_if(
      plain, [](char letter) { return letter < ' ' || letter > '~' || letter == '\\' || letter == '"'; },
      '_');
  for (size_t at = 0; (at = plain.find("??", at)) != std::string::npos;) plain[at] = '_';  // A trigraph.
  return text.size() > longest ? plain + "..." : plain;
}

inline std::string hexadecimal(uint64_t number) {
  char digits[16];
  return "0x" + std::string(digits, std::to_chars(digits, std::end(digits), number, 16).ptr);
}

inline std::string float_literal(float value) {
  if (!std::isfinite(value))
    return "std::bit_cast<float>(" + hexadecimal(std::bit_cast<uint32_t>(value)) + "U)";
  char letters[32];
  const std::string digits(letters, std::to_chars(letters, std::end(letters), value).ptr);
  return digits + (digits.find_first_of(".e") == std::string::npos ? ".0F" : "F");
}

// Collects lines of source. Numbers go through to_string, which no locale changes.
class SourceLines {
 public:
  static constexpr size_t columns = 110;

  template <class... Parts>
  void operator()(const Parts&... parts) {
    (append(parts), ...);
    text += '\n';
  }

  // In lines that fit, each of which begins with `start`.
  void paragraph(std::string_view words, std::string_view start = "// ") {
    while (!words.empty()) {
      const size_t room = columns - start.size();
      const size_t end = words.size() <= room ? words.size() : std::min(words.rfind(' ', room), room);
      (*this)(start, words.substr(0, end));
      words = trimmed(words.substr(end));
    }
  }

  std::string text;

 private:
  template <class Part>
  void append(const Part& part) {
    if constexpr (std::is_integral_v<Part>) {
      text += std::to_string(part);
    } else {
      text += part;
    }
  }
};

}  // namespace fuselab
