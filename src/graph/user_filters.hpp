// The user's own filters, which join the catalog while the program runs. engine/own_filters/filter_folder.hpp
// loads them.
//
// Nothing that was ever loaded or installed is freed, so pointers into the catalog stay valid, and a thread
// may go on running an old version.
#pragma once

#include <filesystem>
#include <memory>

#include "core/error.hpp"
#include "graph/catalog.hpp"

namespace fuselab {

struct UserCode;

// One version of one header.
struct UserFilter {
  FilterSpec spec;
  std::filesystem::path file;
  std::string type;    // Its struct.
  std::string header;  // As generated source includes it. No two versions have the same.
  std::string text;
  std::shared_ptr<const UserCode> code;
};

struct FilterMistake {
  std::filesystem::path file;
  int line = 0;  // 0 for the file as a whole.
  std::string message;
  std::string advice = {};
  std::string quote = {};  // That line.

  // "filters/soften.hpp:12"
  [[nodiscard]] std::string place() const;
  // As a compiler prints it, with the quote and the advice on lines of their own.
  [[nodiscard]] std::string report() const;
  bool operator==(const FilterMistake&) const = default;
};

struct UserFilters {
  std::vector<const UserFilter*> loaded;  // The last good version of each.
  std::vector<FilterMistake> mistakes;

  bool operator==(const UserFilters&) const = default;
};

// The fault of a user's filter, and no reason to give up a device.
class UserFilterError : public Error {
 public:
  explicit UserFilterError(std::vector<FilterMistake> found);

  std::vector<FilterMistake> mistakes;
};

// Keeps the version for good, and makes it known by its header. It is not in the catalog yet.
const UserFilter* keep_user_filter(UserFilter filter);
const UserFilter* user_filter_in(std::string_view header);
// Those whose headers this generated source includes.
std::vector<const UserFilter*> user_filters_included_by(std::string_view source);

// From now on, the catalog is the built-in filters and these.
void install_user_filters(UserFilters filters);
const UserFilters& user_filters();
const UserFilter* find_user_filter(std::string_view name);
// Counts up whenever a filter is added, changed or removed.
int catalog_version();

// While it lives, this thread sees one catalog, whatever another installs.
class SteadyCatalog {
 public:
  SteadyCatalog();
  ~SteadyCatalog();
  SteadyCatalog(const SteadyCatalog&) = delete;
  SteadyCatalog& operator=(const SteadyCatalog&) = delete;

 private:
  bool is_outermost_;
};

}  // namespace fuselab
