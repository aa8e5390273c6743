// Rewrites typed JSON as strict JSON, and traces the parser's errors back to their line and column.
#include "graph/lenient_json.hpp"

#include <algorithm>
#include <set>
#include <string>
#include <vector>

#include "core/error.hpp"
#include "core/source_text.hpp"
#include "core/text.hpp"
#include "graph/limits.hpp"

namespace fuselab {
namespace {

constexpr size_t nowhere = std::string::npos;

void append_utf8(std::string& text, char32_t code) {
  if (code < 0x80) {
    text += static_cast<char>(code);
    return;
  }
  const int trailing = 1 + (code >= 0x800 ? 1 : 0) + (code >= 0x10000 ? 1 : 0);
  text += static_cast<char>((0xFF80 >> trailing) | (code >> (6 * trailing)));
  for (int i = trailing - 1; i >= 0; --i) text += static_cast<char>(0x80 | ((code >> (6 * i)) & 0x3F));
}

std::string from_utf16(std::string_view bytes, bool big_endian) {
  const auto unit_at = [&](size_t i) -> char32_t {
    const auto first = static_cast<uint8_t>(bytes[i]);
    const auto second = static_cast<uint8_t>(bytes[i + 1]);
    return big_endian ? (first << 8) | second : (second << 8) | first;
  };
  std::string text;
  for (size_t i = 0; i + 1 < bytes.size(); i += 2) {
    char32_t code = unit_at(i);
    if ((code & 0xFC00) == 0xD800 && i + 3 < bytes.size()) {  // The first half of a surrogate pair.
      i += 2;
      code = 0x10000 + ((code & 0x3FF) << 10) + (unit_at(i) & 0x3FF);
    }
    append_utf8(text, code);
  }
  return text;
}

// Windows PowerShell and Notepad's "Unicode" write UTF-16.
std::string as_utf8(std::string_view bytes) {
  if (bytes.starts_with("\xFF\xFE")) return from_utf16(bytes.substr(2), false);
  if (bytes.starts_with("\xFE\xFF")) return from_utf16(bytes.substr(2), true);
  return std::string(without_byte_order_mark(bytes));
}

[[noreturn]] void fail_at(std::string_view text, size_t offset, const std::string& cause) {
  throw Error(place_in(text, offset) + ": " + cause);
}

// The end of the comment that starts at `start`, or `start` if none does.
size_t end_of_comment(std::string_view text, size_t start) {
  const std::string_view rest = text.substr(start);
  if (rest.starts_with("//") || rest.starts_with('#')) {
    return std::min(text.find_first_of("\r\n", start), text.size());
  }
  if (!rest.starts_with("/*")) return start;
  const size_t close = text.find("*/", start + 2);
  if (close == nowhere) fail_at(text, start, "this comment is never closed");
  return close + 2;
}

size_t end_of_string(std::string_view text, size_t start) {
  size_t at = start + 1;
  while (at < text.size() && text[at] != '"' && text[at] != '\n') at += text[at] == '\\' ? 2 : 1;
  if (at >= text.size() || text[at] != '"') fail_at(text, start, "this quotation mark is never closed");
  return at + 1;
}

[[noreturn]] void refuse_values_from(std::string_view text, size_t offset) {
  fail_at(text, offset, "the limit is " + counted(max_json_values, "value"));
}

// Refuses most texts that have too many values, in a small part of the time that reading their tokens takes.
void check_commas(std::string_view text) {
  size_t commas = 0;
  for (size_t at = 0, size = text.size(); at < size; ++at) {
    const char c = text[at];
    if (c == ',' && ++commas > max_json_values) refuse_values_from(text, at);
    if (c == '"') at = end_of_string(text, at) - 1;
    if (c == '/' || c == '#') at = std::max(at + 1, end_of_comment(text, at)) - 1;
  }
}

bool is_digit(char c) { return c >= '0' && c <= '9'; }

bool is_in_word(char c) {
  return is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '+' || c == '-' || c == '.';
}

// Text copied from a web page often holds no-break spaces.
size_t end_of_spaces(std::string_view text, size_t at) {
  while (true) {
    at = std::min(text.find_first_not_of(" \t\r\n", at), text.size());
    if (!text.substr(at).starts_with("\u00A0")) return at;
    at += 2;
  }
}

class StrictText {
 public:
  explicit StrictText(std::string_view typed) : typed_(typed) {
    for (size_t at = end_of_spaces(typed, 0); at < typed.size();) {
      size_t end = end_of_comment(typed, at);
      if (end == at) {
        end = end_of_token(at);
        take(typed.substr(at, end - at));
      }
      at = end_of_spaces(typed, end);
    }
  }

  [[nodiscard]] const std::string& text() const { return strict_; }

  // Where a byte of the strict text came from.
  [[nodiscard]] size_t origin_of(size_t offset) const {
    const auto next = std::ranges::upper_bound(origins_, offset, {}, &Origin::strict);
    if (offset >= strict_.size() || next == origins_.begin()) return typed_.size();
    return std::prev(next)->typed + offset - std::prev(next)->strict;
  }

 private:
  struct Origin {
    size_t strict, typed;
  };
  struct Bracket {
    bool is_object;
    std::set<std::string_view> keys = {};
  };

  [[nodiscard]] size_t offset_of(std::string_view token) const { return token.data() - typed_.data(); }
  [[noreturn]] void fail(std::string_view token, const std::string& cause) const {
    fail_at(typed_, offset_of(token), cause);
  }

  [[nodiscard]] size_t end_of_token(size_t at) const {
    if (typed_[at] == '"') return end_of_string(typed_, at);
    if (!is_in_word(typed_[at])) return at + 1;
    return std::find_if_not(typed_.begin() + at, typed_.end(), is_in_word) - typed_.begin();
  }

  void take(std::string_view token) {
    const bool closes = token == "}" || token == "]";
    if (token == "{" || token == "[") {
      if (open_.size() == max_json_nesting)
        fail(token, "brackets nest deeper than " + std::to_string(max_json_nesting));
      open_.push_back({token == "{"});
    } else if (closes && !open_.empty()) {
      open_.pop_back();
      if (last_ == ",") strict_[origins_.back().strict] = ' ';
    } else if (token == ":" && last_.starts_with('"') && !open_.empty()) {
      take_key();
    } else if (is_digit(token[0]) && last_ == "," && !open_.empty() && open_.back().is_object) {
      fail(last_, "a number cannot hold a comma; write decimals with a point, and thousands with no mark");
    } else if (token.starts_with('\0')) {
      fail(token, "this is not UTF-8 text; save the file as UTF-8");
    }
    // A value comes with at most a key, a colon, a comma and a closing bracket.
    const bool is_counted = token == "," || token == "[" || token == "{";
    if ((is_counted && ++values_ > max_json_values) || origins_.size() > 5 * max_json_values) {
      refuse_values_from(typed_, offset_of(token));
    }
    origins_.push_back({strict_.size(), offset_of(token)});
    // A space keeps two words apart that only a comment parted.
    is_in_word(token[0]) ? strict_.append(strict_word(token)).append(" ") : strict_.append(token);
    last_ = token;
  }

  void take_key() {
    std::set<std::string_view>& keys = open_.back().keys;
    if (!keys.insert(last_).second) fail(last_, "the key " + std::string(last_) + " is given twice");
    if (keys.size() > max_json_keys)
      fail(last_, "the limit is " + counted(max_json_keys, "key") + " in an object");
  }

  // Python's True and None, and numbers such as .5, +1 and 2. are plain enough.
  [[nodiscard]] std::string strict_word(std::string_view word) const {
    std::string lower = lower_case(word);
    if (lower == "true" || lower == "false" || lower == "null") return lower;
    if (lower == "none") return "null";
    if (!is_digit(word[0]) && word.find_first_of("+-.") != 0) return std::string(word);
    const std::optional<double> number = parse_number(word);
    if (!number) fail(word, "this is no number, or is too large or too small for one");
    const bool is_loose = word[0] == '+' || word[0] == '.' || word.starts_with("-.") || word.ends_with('.');
    return is_loose ? format_number(*number) : std::string(word);
  }

  std::string_view typed_, last_;
  std::string strict_;
  std::vector<Origin> origins_;  // One for each token.
  std::vector<Bracket> open_;
  size_t values_ = 0;
};

// The library's message without its own prefix, and without the bytes read, which may not be text.
std::string cause_of(const Json::exception& error) {
  std::string_view message = error.what();
  const size_t dash = message.find(" - ");
  message.remove_prefix(dash != nowhere ? dash + 3 : message.find("] ") + 2);
  if (message.starts_with("invalid literal"))
    return "this is not JSON: expected a number, or text in \"double quotes\"";
  if (message.find("UTF-8") != nowhere) return "this is not UTF-8 text; save the file as UTF-8";
  return std::string(message.substr(0, message.find("; last read")));
}

}  // namespace

Json parse_lenient_json(std::string_view bytes) {
  if (bytes.size() > max_json_bytes) throw Error("the file is larger than 16 MiB, which is the limit");
  const std::string text = as_utf8(bytes);
  if (trimmed(text).empty()) throw Error("the file is empty");
  if (text.size() > max_json_values) check_commas(text);
  const StrictText strict(text);
  try {
    return Json::parse(strict.text());
  } catch (const Json::parse_error& error) {
    fail_at(text, strict.origin_of(error.byte - 1), cause_of(error));
  } catch (const Json::exception& error) {
    throw Error(cause_of(error));
  }
}

std::string dump(const Json& json, int indent) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

}  // namespace fuselab
