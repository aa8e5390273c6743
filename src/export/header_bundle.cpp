// Headers are adapted for nvcc by their text. tests/export/check_catalog.py builds every filter, and so finds
// what these rules miss.
#include "export/header_bundle.hpp"

#include <algorithm>
#include <ranges>
#include <vector>

#include "compiler/code_text.hpp"
#include "compiler/kernel_headers.hpp"
#include "core/error.hpp"
#include "core/text.hpp"

namespace fuselab {

std::span<const EmbeddedFile> export_sources();

namespace {

class OnlyInTheLab : public Error {
 public:
  using Error::Error;
};

std::string_view text_of(std::string path) {
  if (path == "host/pass.hpp") path = "export/runtime/pass.hpp";
  for (const EmbeddedFile& file : export_sources()) {
    if (file.path == "src/" + path || file.path == "kernels/" + path) return file.text;
  }
  const auto found = std::ranges::find(kernel_sources(), path, &EmbeddedFile::path);
  // The stand-in for host/pass.hpp has no images.
  if (found == kernel_sources().end() || found->text.find("HostImage") != std::string_view::npos)
    throw OnlyInTheLab("it needs " + path + ", which only the lab has");
  return found->text;
}

std::vector<std::string> lines_of(std::string_view text) {
  std::vector<std::string> lines;
  for (const auto line : std::views::split(text, '\n')) lines.emplace_back(line.begin(), line.end());
  return lines;
}

// Of `#ifdef __CUDACC__`, only the first branch stays.
std::vector<std::string> without_host_forms(const std::vector<std::string>& lines) {
  enum class Branch { other, device, host };
  std::vector<Branch> open;
  std::vector<std::string> kept;
  for (const std::string& line : lines) {
    if (line.starts_with("#if")) open.push_back(line == "#ifdef __CUDACC__" ? Branch::device : Branch::other);
    const bool is_switch = line.starts_with("#if") || line.starts_with("#else") || line.starts_with("#endif");
    const bool is_ours = is_switch && open.back() != Branch::other;
    if (is_ours && line.starts_with("#else")) open.back() = Branch::host;
    if (!is_ours && std::ranges::count(open, Branch::host) == 0) kept.push_back(line);
    if (line.starts_with("#endif")) open.pop_back();
  }
  return kept;
}

// Not in the comment, nor in quotes.
void replace_in_code(std::string& line, std::string_view from, std::string_view to) {
  bool is_quoted = false;
  for (size_t at = 0; at < line.size() && (is_quoted || line.compare(at, 2, "//") != 0); ++at) {
    is_quoted = is_quoted != (line[at] == '"');
    if (is_quoted || line.compare(at, from.size(), from) != 0) continue;
    line.replace(at, from.size(), to);
    at += to.size() - 1;
  }
}

enum class Star { product, other, unclear };

Star kind_of_star(std::string_view code, size_t at) {
  const std::string_view before = code.substr(0, code.find_last_not_of(" \n", at - 1) + 1);
  const char next = code[at + 1];
  size_t word_start = before.size();
  while (word_start > 0 && is_in_word(before[word_start - 1])) --word_start;
  const std::string word(before.substr(word_start));

  constexpr std::string_view keywords =
      " auto bool char const double else float int long operator return short unsigned void ";
  if (next == '=') return Star::unclear;
  if (keywords.find(" " + word + " ") != std::string_view::npos) return Star::other;
  const bool touches_left = before.size() == at;
  if (!touches_left && (next == ' ' || next == '\n')) return Star::product;
  if (before.ends_with("++") || before.ends_with("--")) return Star::unclear;
  if (std::string_view("([{,;=<?:!&|+-*/").find(before.back()) != std::string_view::npos) return Star::other;
  if (touches_left && (is_in_word(next) || next == '(')) return Star::product;
  // Only types and the whole numbers of templates have capitals.
  const bool follows_type = before.back() == '>' || (!word.empty() && word[0] >= 'A' && word[0] <= 'Z');
  return touches_left && follows_type ? Star::other : Star::unclear;
}

// Just after the function that begins at `start`.
size_t end_of_function(std::string_view code, size_t start) {
  int depth = 0;
  for (size_t at = start; at < code.size(); ++at) {
    if (code[at] == '(' || code[at] == '{') ++depth;
    if (code[at] == ')' || code[at] == '}') --depth;
    const bool ends_line = code.find_first_not_of(" \\", at + 1) == code.find('\n', at);
    if (depth == 0 && (code[at] == ';' || (code[at] == '}' && ends_line))) return at + 1;
  }
  return code.size();
}

// Two operators need more than a mark.
void add_unfused_operators(std::vector<std::string>& lines) {
  for (std::string& line : lines) {
    if (line == "LIFT_OPERATOR(*)") {
      line = R"(template <class A, class B>
  requires AnyCompound<A, B>
PIXEL_FN auto operator*(const A& a, const B& b) {
  return elementwise([](const auto& u, const auto& v) { return u *unfused* v; }, a, b);
})";
    }
    // The general rule cannot find an operator that lies in another namespace than its operands.
    if (line.starts_with("PIXEL_FN Offset operator*("))
      line += "\nPIXEL_FN Offset operator*(Factor<Offset> a, float factor) { return a.value * factor; }";
  }
}

// NVRTC only parses prepare(), but here it runs, on the host. So it gets the CPU's forms of the functions of
// lib/number.hpp that it calls. Says whether there are any.
bool give_prepare_host_forms(std::vector<std::string>& lines) {
  const auto start = std::ranges::find(lines, "  void prepare() {");
  if (start == lines.end()) return false;
  const std::string body = joined(std::span(start, std::find(start, lines.end(), "  }")));
  bool calls_any = false;
  for (const std::string name :
       {"fma", "min", "max", "abs", "round_down", "sqrt", "exact_sqrt", "exp2", "log2", "reciprocal"}) {
    if (std::ranges::none_of(std::string_view(" ({-"), [&](char before) {
          return body.find(before + name + "(") != std::string::npos;
        }))
      continue;
    *start += "\n    using on_host::" + name + ";";
    calls_any = true;
  }
  return calls_any;
}

// As the lab's own prepare() is compiled: with no fused multiply-add.
std::string host_forms() {
  std::string text = "// ---- lib/host_number.hpp ----\n";
  for (std::string& line : lines_of(text_of("lib/host_number.hpp"))) {
    if (line.starts_with("#include") || line.starts_with("#pragma")) continue;
    replace_in_code(line, "PIXEL_FN ", "inline ");
    replace_in_code(line, "namespace kernels {", "namespace kernels::on_host {");
    replace_in_code(line, "#ifdef __FMA__", "#if 0");
    text += (line.starts_with("constexpr ") ? "inline " : "") + line + '\n';
  }
  return text;
}

// NVRTC lets the GPU call any function and read any constant, and runs no host code. nvcc must be told what
// both sides use.
std::string for_nvcc(const std::string& path, std::string line) {
  const bool host_calls_it = path == "lib/source.hpp" || path == "lib/dct_basis.hpp" ||
                             line.find("PIXEL_FN constexpr ") != std::string::npos ||
                             line.find("PIXEL_FN static constexpr ") != std::string::npos;
  if (host_calls_it) replace_in_code(line, "PIXEL_FN ", "__host__ __device__ __forceinline__ ");
  if (path == "lib/dct_basis.hpp") replace_in_code(line, "exact_sqrt(", "__builtin_sqrtf(");
  // Math takes its operands by reference, so a constant float must be where the GPU can reach it.
  if (line.starts_with("constexpr float "))
    return (line.find(" = ") < line.find('(') ? "[[maybe_unused]] __device__ " : "__host__ __device__\n") +
           line;
  return line.starts_with("constexpr ") ? "inline " + line : line;  // Or nvcc warns of each unused constant.
}

}  // namespace

std::string with_unfused_products(const std::string& path, std::string_view text) {
  const std::string code = code_of(std::string(text));
  constexpr std::string_view opening = "PIXEL_FN";
  std::string marked;
  size_t copied = 0;
  for (size_t at = 0; (at = code.find(opening, at)) != std::string::npos;) {
    const bool is_macro = std::string_view(code).substr(0, at).ends_with("#define ");
    for (const size_t end = is_macro ? at + opening.size() : end_of_function(code, at); at < end; ++at) {
      const Star star = code[at] == '*' ? kind_of_star(code, at) : Star::other;
      if (star == Star::unclear) {
        throw Error(path + ":" + std::to_string(1 + std::ranges::count(text.substr(0, at), '\n')) +
                    ": the export cannot keep this * from fusing with a sum; write a product as `a * b`, "
                    "and `a *= b` as `a = a * b`");
      }
      if (star != Star::product) continue;
      marked.append(text.substr(copied, at - copied)).append("*unfused");
      copied = at;
    }
  }
  return marked.append(text.substr(copied));
}

void HeaderBundle::add(const std::string& path) {
  if (!added_.insert(path).second) return;
  // What lib/gpu and lib/access.hpp multiply is whole numbers, or whole pixels.
  const bool has_math =
      !path.starts_with("lib/gpu/") && !path.starts_with("export/") && path != "lib/access.hpp";
  std::vector<std::string> lines =
      has_math ? lines_of(with_unfused_products(path, text_of(path))) : lines_of(text_of(path));
  if (!keeps_host_forms_) lines = without_host_forms(lines);
  add_unfused_operators(lines);
  const bool needs_host_forms = !keeps_host_forms_ && give_prepare_host_forms(lines);

  std::string body;
  for (std::string& line : lines) {
    constexpr std::string_view include = "#include \"";
    if (line.starts_with(include)) {
      add(line.substr(include.size(), line.rfind('"') - include.size()));
    } else if (line.starts_with("#include <")) {
      standard_includes_.insert(line);
    } else if (line != "#pragma once" && !(line.empty() && body.ends_with("\n\n"))) {
      line = for_nvcc(path, std::move(line));
      if (line.starts_with("#define ")) macros_.insert(line.substr(8, line.find_first_of(" (", 8) - 8));
      body += line + '\n';
    }
  }
  if (needs_host_forms && added_.insert("lib/host_number.hpp").second) text_ += host_forms();
  text_ += "// ---- " + path + " ----\n" + body;
}

bool can_bundle(const std::string& path) {
  try {
    HeaderBundle().add(path);
    return true;
  } catch (const OnlyInTheLab&) {
    return false;
  }
}

}  // namespace fuselab
