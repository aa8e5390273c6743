// Pastes the lab's own headers into one text, each once and after those that it includes.
#pragma once

#include <set>
#include <string>
#include <string_view>

namespace fuselab {

class HeaderBundle {
 public:
  // The headers have a second form of some functions, for the CPU. Only tests with no GPU keep it.
  explicit HeaderBundle(bool keeps_host_forms = false) : keeps_host_forms_(keeps_host_forms) {}

  // Throws an Error if this header, or one that it includes, cannot stand outside the lab.
  void add(const std::string& path);

  [[nodiscard]] const std::string& text() const { return text_; }
  // Their #include lines, which must stand outside every namespace.
  [[nodiscard]] const std::set<std::string>& standard_includes() const { return standard_includes_; }
  [[nodiscard]] const std::set<std::string>& macros() const { return macros_; }

 private:
  bool keeps_host_forms_;
  std::set<std::string> added_, standard_includes_, macros_;
  std::string text_;
};

// Whether it needs no header that only the lab has.
bool can_bundle(const std::string& path);

// Marks each product in a PIXEL_FN function, as runtime/unfused.hpp explains. Throws an Error with the line
// of a star that may be a product and cannot be marked.
std::string with_unfused_products(const std::string& path, std::string_view text);

}  // namespace fuselab
