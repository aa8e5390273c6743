#include "compiler/header_mistakes.hpp"

#include <algorithm>
#include <array>
#include <charconv>

#include "compiler/code_text.hpp"
#include "compiler/kernel_headers.hpp"
#include "core/text.hpp"
#include "graph/describe_filter.hpp"

namespace fuselab {
namespace {

constexpr size_t nowhere = std::string_view::npos;
constexpr std::string_view lower_letters = "abcdefghijklmnopqrstuvwxyz";

constexpr const char* functions_advice =
    "The math has + - * / < <= > >=, select, fma, min, max, abs, round_down, sqrt, exp2, log2, pow and "
    "reciprocal.";

bool contains(std::string_view text, std::string_view part) { return text.find(part) != nowhere; }

std::vector<std::string_view> lines_of(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    lines.push_back(text.substr(0, text.find('\n')));
    text.remove_prefix(std::min(lines.back().size() + 1, text.size()));
  }
  return lines;
}

size_t find_word(std::string_view code, std::string_view word, size_t from = 0) {
  for (size_t at = code.find(word, from); at != nowhere; at = code.find(word, at + 1)) {
    const size_t end = at + word.size();
    if ((at == 0 || !is_in_word(code[at - 1])) && (end == code.size() || !is_in_word(code[end]))) return at;
  }
  return nowhere;
}

// Where `name` follows `keyword`, as in "struct Gamma".
size_t find_declared(std::string_view code, std::string_view keyword, std::string_view name,
                     size_t from = 0) {
  for (size_t at = find_word(code, keyword, from); at != nowhere; at = find_word(code, keyword, at + 1)) {
    const size_t next = code.find_first_not_of(" \t\r\n", at + keyword.size());
    if (next != nowhere && find_word(code.substr(next, name.size() + 1), name) == 0) return next;
  }
  return nowhere;
}

int line_at(std::string_view text, size_t position) {
  return position == nowhere ? 0 : 1 + static_cast<int>(std::ranges::count(text.substr(0, position), '\n'));
}

// As kernels/CMakeLists.txt names it: box_blur has BoxBlur.
std::string struct_name(std::string_view name) {
  std::string type;
  bool starts_word = true;
  for (const char c : name) {
    if (c != '_')
      type += starts_word && lower_letters.find(c) != nowhere ? static_cast<char>(c - 'a' + 'A') : c;
    starts_word = c == '_';
  }
  return type;
}

// By the library or a stage, either of which a generated kernel may include beside the user's header.
bool is_taken(const std::string& type) {
  return type == "Arguments" || std::ranges::any_of(kernel_sources(), [&](const EmbeddedFile& file) {
           return !std::string_view(file.path).starts_with("passes/") &&
                  std::ranges::any_of(
                      std::array{"\nstruct ", "\nclass ", "\nenum class ", "\nusing ", "\nconcept "},
                      [&](const char* kind) { return contains(file.text, kind + type + " "); });
         });
}

FilterMistake mistake_at(const UserFilter& filter, int line, std::string message, std::string advice) {
  const std::vector<std::string_view> lines = lines_of(filter.text);
  // The last line is the lab's, once the text has its namespace.
  line = std::min(line, static_cast<int>(lines.size()) - (filter.header.empty() ? 0 : 1));
  return {filter.file, line, std::move(message), std::move(advice),
          std::string(line > 0 ? trimmed(lines[line - 1]) : "")};
}

void check_name(const UserFilter& filter) {
  const std::string& name = filter.spec.name;
  const char* rename = "Rename the file, and the struct and the name in its Info to match.";
  if (name.empty() || lower_letters.find(name[0]) == nowhere || name != lower_case(name) ||
      !std::ranges::all_of(name, is_in_word)) {
    refuse_filter(filter, 0, in_quotes(name) + " cannot be a filter's name",
                  "Name the file in lower-case letters, digits and underscores, as soft_light.hpp is.");
  }
  if (std::ranges::count(built_in_filters(), name, &FilterSpec::name) > 0)
    refuse_filter(filter, line_with(filter, "info"), "a built-in filter has the name " + in_quotes(name),
                  rename);
  if (is_taken(filter.type)) {
    refuse_filter(filter, line_with(filter, filter.type),
                  "the lab's own code uses the name " + in_quotes(filter.type), rename);
  }
}

void check_kind(const UserFilter& filter, std::string_view code) {
  const char* advice =
      "--filters loads point filters, as gamma.hpp is, and stencils, as sobel.hpp is. Other kinds are built "
      "with the lab.";
  for (const std::string word : {"Gather", "Resample"}) {
    if (const int line = line_with(filter, word))
      refuse_filter(filter, line, "a " + word + " is a kind of filter that is not supported", advice);
  }
  if (find_word(code, "operator") != nowhere) return;
  if (const int line = line_with(filter, "lower"))
    refuse_filter(filter, line, "lower() makes a kind of filter that is not supported", advice);
  refuse_filter(filter, line_with(filter, "struct"), "it has no math: operator() is missing", advice);
}

void check_includes(const UserFilter& filter, std::string_view code) {
  const std::string_view text = filter.text;
  for (size_t at = find_word(code, "include"); at != nowhere; at = find_word(code, "include", at + 1)) {
    const size_t open = code.find_first_not_of(" \t", at + std::string_view("include").size());
    if (open == nowhere || (code[open] != '<' && code[open] != '"')) continue;
    const std::string name(text.substr(open + 1, text.find_first_of("\">\n", open + 1) - open - 1));
    if (code[open] == '<') {
      refuse_filter(filter, line_at(code, at), "the standard header <" + name + "> does not exist on the GPU",
                    std::string("Include \"lib/filter.hpp\" alone. ") + functions_advice);
    }
    if (name.starts_with("host/") || std::ranges::count(kernel_sources(), name, &EmbeddedFile::path) == 0) {
      refuse_filter(filter, line_at(code, at),
                    in_quotes(name) + " is not a header that a filter's math may include",
                    "Include \"lib/filter.hpp\", or another of lib/, and keep your helpers in this file.");
    }
  }
  if (const int line = line_with(filter, "std"))
    refuse_filter(filter, line, "the standard library does not exist on the GPU", functions_advice);
}

// The number that follows the header's name, as in "name:12:5" and "name(12)", or precedes it, as in NVRTC's
// "at line 12 of name".
int line_mentioned(const UserFilter& filter, std::string_view text) {
  const size_t at = text.find(filter.header);
  if (at == nowhere) return 0;
  const size_t words = text.rfind("at line ", at);
  const size_t start = words != nowhere ? words + std::string_view("at line ").size()
                                        : std::min(at + filter.header.size() + 1, text.size());
  int line = 0;
  std::from_chars(text.data() + start, text.data() + text.size(), line);
  return line;
}

// Without what only the templates' author would care about.
std::string plain_message(std::string message) {
  constexpr size_t longest = 200;
  if (contains(message, "Tally") && contains(message, "to 'bool'"))
    return "a pixel's value cannot be a condition";
  for (const auto& [from, to] : {std::pair{" [with ", "]"},
                                 {" {aka ", "}"},
                                 {" [-W", "]"},
                                 {"kernels::", "::"},
                                 {"fuselab::", "::"},
                                 {"{anonymous}::", "::"},
                                 {"static assertion failed", ": "}}) {
    for (size_t at = message.find(from); at != nowhere; at = message.find(from, at)) {
      const size_t end = message.find(to, at);
      if (end == nowhere) break;
      message.erase(at, end + std::string_view(to).size() - at);
    }
  }
  return message.size() > longest ? message.substr(0, longest) + "..." : message;
}

std::string advice_for(std::string_view message) {
  struct Advice {
    std::vector<std::string_view> signs;
    const char* text;
  };
  const std::vector<Advice> known{
      {{"to 'bool'", "convertible to bool", "bool type", "'operator&&'", "'operator||'"},
       "One value stands for many pixels, so `if`, `?:` and `&&` cannot test it. Write select(v > 0.5F, a, "
       "b)."},
      {{"'operator+='", "'operator-='", "'operator*='", "'operator/='", "overloaded '+='"},
       "Pixels have no +=. Write sum = sum + v."},
      {{"'operator-' (operand type is"}, "Pixels have no unary minus. Write 0.0F - v."},
      {{"'operator=='", "'operator!='"}, "Pixels are compared with <, <=, > and >=."},
      {{"involves truncation", "would cause truncation", "ambiguous"},
       "Numbers beside a pixel must be floats: write 2.0F or float(n), not 2, 2.0 or n."},
      {{"array subscript"},
       "A grey pixel has only channel 0. Write spread<3>(v) to have three in any image."},
      {{"'channels'"}, "operator() must return a pixel. grey(x) makes one of a single channel."},
      {{"' to 'float'", "' to 'double'"},
       "A pixel is no float. Keep it in an `auto`, and start a sum with filled_like(in(0, 0), 0)."},
      {{"no match for call to '(const kernels::own_"},
       "operator() must be const, and take a `const auto&` for each of Info::inputs."},
      {{"no matching function", "no arguments to", "'sin'", "'cos'", "'exp'", "'log'", "'floor'", "'clamp'"},
       functions_advice},
  };
  for (const auto& [signs, text] : known) {
    if (std::ranges::any_of(signs, [&](std::string_view sign) { return contains(message, sign); }))
      return text;
  }
  return {};
}

}  // namespace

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

void refuse_filter(const UserFilter& filter, int line, std::string message, std::string advice) {
  throw UserFilterError({mistake_at(filter, line, std::move(message), std::move(advice))});
}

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
  check_name(filter);
  check_kind(filter, code);
  check_includes(filter, code);
  if (find_declared(code, "struct", filter.type) == nowhere) {
    refuse_filter(filter, line_with(filter, "struct"),
                  file.filename().string() + " must define struct " + filter.type,
                  "The file's name gives the struct's, and the name in its Info.");
  }

  const std::string own = "own_" + filter.spec.name;
  std::vector<size_t> openings;
  for (size_t at = 0; (at = find_declared(code, "namespace", "kernels", at)) != nowhere;) {
    at += std::string_view("kernels").size();
    if (trimmed(std::string_view(code).substr(at)).starts_with('{')) openings.insert(openings.begin(), at);
  }
  if (openings.empty()) {
    refuse_filter(filter, line_with(filter, "struct"), "the struct is not in namespace kernels",
                  "Put `namespace kernels {` before it, and `}` after.");
  }
  for (const size_t at : openings) filter.text.insert(at, "::" + own);
  if (!filter.text.ends_with('\n')) filter.text += '\n';
  filter.text += "namespace kernels { using " + own + "::" + filter.type + "; }\n";
  return filter;
}

std::vector<FilterMistake> mistakes_in_log(const UserFilter& filter, std::string_view log) {
  constexpr size_t most_mistakes = 5;
  std::vector<FilterMistake> mistakes;
  const auto add = [&](int line, std::string_view message) {
    FilterMistake mistake =
        mistake_at(filter, line, plain_message(std::string(message)), advice_for(message));
    if (mistakes.size() < most_mistakes &&
        std::ranges::count(mistakes, mistake.line, &FilterMistake::line) == 0)
      mistakes.push_back(std::move(mistake));
  };

  // g++ says how it came to an error before it, and the others after it.
  int line_before = 0;
  int line_after = 0;
  std::string_view unplaced;
  for (const std::string_view text : lines_of(log)) {
    const int line = line_mentioned(filter, text);
    if (const size_t at = text.find("error: "); at != nowhere) {
      const std::string_view message = text.substr(at + std::string_view("error: ").size());
      if (line > 0 || line_before > 0) add(line > 0 ? line : line_before, message);
      if (unplaced.empty()) unplaced = message;
      line_before = 0;
    } else if (contains(text, "required from") || contains(text, "inlined from") ||
               contains(text, "required by")) {
      if (line_before == 0) line_before = line;
    } else if (!unplaced.empty() && line_after == 0) {
      line_after = line;
    }
  }
  const bool is_about_header =
      !unplaced.empty() && (contains(log, filter.type) || contains(log, "static assertion"));
  if (mistakes.empty() && !is_about_header) {
    return {{filter.file, 0, "the compiler failed: " + plain_message(std::string(trimmed(log))),
             "If the header is sound, check that the compiler knows C++20, as g++ 12 does."}};
  }
  if (mistakes.empty()) {
    const bool is_about_inputs = contains(unplaced, "one input");
    const char* subject = is_about_inputs ? "info" : contains(unplaced, "access()") ? "access" : "operator";
    if (contains(unplaced, "members are")) subject = "struct";
    add(line_after > 0 && !contains(unplaced, "static assertion") ? line_after : line_with(filter, subject),
        unplaced);
  }
  std::ranges::sort(mistakes, {}, &FilterMistake::line);
  return mistakes;
}

}  // namespace fuselab
