#include "export/header_bundle.hpp"

#include <algorithm>
#include <ranges>
#include <vector>

#include "compiler/kernel_headers.hpp"
#include "core/error.hpp"
#include "core/text.hpp"

namespace fuselab {

std::span<const EmbeddedFile> export_sources();

namespace {

std::string_view text_of(std::string path) {
  if (path == "host/pass.hpp") path = "export/runtime/pass.hpp";
  for (const EmbeddedFile& file : export_sources()) {
    if (file.path == "src/" + path || file.path == "kernels/" + path) return file.text;
  }
  const auto found = std::ranges::find(kernel_sources(), path, &EmbeddedFile::path);
  // The stand-in for host/pass.hpp has no images.
  if (found == kernel_sources().end() || found->text.find("HostImage") != std::string_view::npos)
    throw Error("it needs " + path + ", which only the lab has");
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

// Marks the products in the functions that run on the GPU, as runtime/unfused.hpp explains. clang-format puts
// a space on both sides of a product's star, and of no other.
void keep_products_unfused(std::vector<std::string>& lines) {
  bool is_inside = false;
  long depth = 0;
  for (std::string& line : lines) {
    if (line == "LIFT_OPERATOR(*)") {
      line = R"(template <class A, class B>
  requires AnyCompound<A, B>
PIXEL_FN auto operator*(const A& a, const B& b) {
  return elementwise([](const auto& u, const auto& v) { return u *unfused* v; }, a, b);
})";
      continue;
    }
    is_inside |= line.find("PIXEL_FN ") != std::string::npos && !line.starts_with('#');
    if (!is_inside) continue;
    if (line.ends_with(" *")) line += ' ';
    replace_in_code(line, " * ", " *unfused* ");
    if (line.ends_with(' ')) line.pop_back();
    // The general rule cannot find an operator that lies in another namespace than its operands.
    if (line.starts_with("PIXEL_FN Offset operator*("))
      line += "\nPIXEL_FN Offset operator*(Factor<Offset> a, float factor) { return a.value * factor; }";
    depth += std::ranges::count(line, '{') - std::ranges::count(line, '}');
    is_inside = depth > 0 || line.find('}') == std::string::npos;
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

}  // namespace

void HeaderBundle::add(const std::string& path) {
  if (!added_.insert(path).second) return;
  std::vector<std::string> lines = lines_of(text_of(path));
  if (!keeps_host_forms_) lines = without_host_forms(lines);
  // What lib/gpu and lib/access.hpp multiply is whole numbers, or whole pixels.
  const bool has_math =
      !path.starts_with("lib/gpu/") && !path.starts_with("export/") && path != "lib/access.hpp";
  if (has_math) keep_products_unfused(lines);
  const bool needs_host_forms = !keeps_host_forms_ && give_prepare_host_forms(lines);

  std::string body;
  for (std::string& line : lines) {
    constexpr std::string_view include = "#include \"";
    if (line.starts_with(include)) {
      add(line.substr(include.size(), line.rfind('"') - include.size()));
    } else if (line.starts_with("#include <")) {
      standard_includes_.insert(line);
    } else if (line != "#pragma once" && !(line.empty() && body.ends_with("\n\n"))) {
      // NVRTC lets the GPU call any function. nvcc must be told of those that both sides call.
      if (path == "lib/source.hpp" || line.find("PIXEL_FN constexpr ") != std::string::npos ||
          line.find("PIXEL_FN static constexpr ") != std::string::npos)
        replace_in_code(line, "PIXEL_FN ", "__host__ __device__ __forceinline__ ");
      // Math takes its operands by reference, so a constant float must be where the GPU can reach it.
      if (line.starts_with("constexpr float ") && line.find(" = ") < line.find('('))
        line = "[[maybe_unused]] __device__ " + line;
      if (line.starts_with("constexpr ")) line = "inline " + line;  // Or nvcc warns of each unused constant.
      if (path == "lib/dct_basis.hpp")
        replace_in_code(line, "exact_sqrt(", "__builtin_sqrtf(");  // On the host.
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
  } catch (const Error&) {
    return false;
  }
}

}  // namespace fuselab
