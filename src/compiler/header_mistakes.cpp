#include "compiler/header_mistakes.hpp"

#include <algorithm>
#include <array>

#include "compiler/code_text.hpp"
#include "compiler/kernel_headers.hpp"
#include "compiler/user_header.hpp"
#include "core/text.hpp"
#include "graph/describe_filter.hpp"

namespace fuselab {
namespace {

using namespace scanning;

// By the library or a stage, either of which a generated kernel may include beside the user's header.
bool is_taken(const std::string& type) {
  return type == "Arguments" || std::ranges::any_of(kernel_sources(), [&](const EmbeddedFile& file) {
           return !std::string_view(file.path).starts_with("passes/") &&
                  std::ranges::any_of(
                      std::array{"\nstruct ", "\nclass ", "\nenum class ", "\nusing ", "\nconcept "},
                      [&](const char* kind) { return contains(file.text, kind + type + " "); });
         });
}

void check_name(const UserFilter& filter) {
  const std::string& name = filter.spec.name;
  const char* rename = "Rename the file, and the struct and the name in its Info to match.";
  if (name.empty() || !is_lower_letter(name[0]) || name != lower_case(name) ||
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

// Where the struct declares lower(). Parameters, variables and helpers outside it may have that name.
size_t find_lower(const UserFilter& filter, std::string_view code) {
  const size_t own = find_declared(code, "struct", filter.type);
  const size_t body = code.find('{', own != nowhere ? own : find_word(code, "struct"));
  for (size_t at = body; (at = find_word_before(code, "lower", "(", at)) != nowhere; ++at) {
    const std::string_view before = code.substr(body, at - body);
    const bool is_in_body = std::ranges::count(before, '{') == std::ranges::count(before, '}') + 1;
    if (is_in_body && is_in_word(before[before.find_last_not_of(" \t\n")])) return at;
  }
  return nowhere;
}

void check_kind(const UserFilter& filter, std::string_view code) {
  const char* advice =
      "--filters loads point filters, as gamma.hpp is, and stencils, as sobel.hpp is. Other kinds are built "
      "with the lab.";
  for (const std::string word : {"Gather", "Resample"}) {
    if (const int line = line_with(filter, word))
      refuse_filter(filter, line, "a " + word + " is a kind of filter that is not supported", advice);
  }
  if (const int line = line_at(code, find_lower(filter, code)))
    refuse_filter(filter, line, "lower() makes a kind of filter that is not supported", advice);
  if (find_word(code, "operator") == nowhere)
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
  const size_t library =
      std::min(find_word_before(code, "std", "::"), find_declared(code, "namespace", "std"));
  if (const int line = line_at(code, library))
    refuse_filter(filter, line, "the standard library does not exist on the GPU", functions_advice);
}

}  // namespace

FilterMistake mistake_at(const UserFilter& filter, int line, std::string message, std::string advice) {
  const std::vector<std::string_view> lines = lines_of(filter.text);
  // The last line is the lab's, once the text has its namespace.
  line = std::min(line, static_cast<int>(lines.size()) - (filter.header.empty() ? 0 : 1));
  return {filter.file, line, std::move(message), std::move(advice),
          std::string(line > 0 ? trimmed(lines[line - 1]) : "")};
}

void refuse_filter(const UserFilter& filter, int line, std::string message, std::string advice) {
  throw UserFilterError({mistake_at(filter, line, std::move(message), std::move(advice))});
}

void check_header(const UserFilter& filter, std::string_view code) {
  check_name(filter);
  check_kind(filter, code);
  check_includes(filter, code);
  if (find_declared(code, "struct", filter.type) == nowhere) {
    refuse_filter(filter, line_with(filter, "struct"),
                  filter.file.filename().string() + " must define struct " + filter.type,
                  "The file's name gives the struct's, and the name in its Info.");
  }
}

}  // namespace fuselab
