// The catalog as it stands: a series of editions, none of which ever changes.
#include "graph/user_filters.hpp"

#include <algorithm>
#include <atomic>
#include <deque>
#include <mutex>

#include "graph/describe_filter.hpp"

namespace fuselab {
namespace {

struct Edition {
  std::vector<FilterSpec> specs;
  UserFilters users;
  int version = 0;
};

struct Shelf {
  std::mutex mutex;
  std::deque<UserFilter> versions;
  std::deque<Edition> editions{{{built_in_filters().begin(), built_in_filters().end()}, {}, 0}};
  std::atomic<const Edition*> newest = &editions.back();
};

Shelf& shelf() {
  static Shelf the_shelf;
  return the_shelf;
}

thread_local const Edition* steady_edition = nullptr;

const Edition& edition() { return steady_edition != nullptr ? *steady_edition : *shelf().newest.load(); }

}  // namespace

std::string FilterMistake::place() const {
  return file.string() + (line > 0 ? ":" + std::to_string(line) : "");
}

std::string FilterMistake::report() const {
  return place() + ": error: " + message + (quote.empty() ? "" : "\n    " + quote) +
         (advice.empty() ? "" : "\n  " + advice);
}

UserFilterError::UserFilterError(std::vector<FilterMistake> found)
    : Error(found.front().report()), mistakes(std::move(found)) {}

const UserFilter* keep_user_filter(UserFilter filter) {
  const std::scoped_lock lock(shelf().mutex);
  return &shelf().versions.emplace_back(std::move(filter));
}

const UserFilter* user_filter_in(std::string_view header) {
  const std::scoped_lock lock(shelf().mutex);
  const auto& versions = shelf().versions;
  const auto found = std::ranges::find(versions.rbegin(), versions.rend(), header, &UserFilter::header);
  return found == versions.rend() ? nullptr : &*found;
}

std::vector<const UserFilter*> user_filters_included_by(std::string_view source) {
  constexpr std::string_view opening = "#include \"";
  std::vector<const UserFilter*> filters;
  for (size_t at = source.find(opening); at != std::string_view::npos; at = source.find(opening)) {
    source.remove_prefix(at + opening.size());
    const UserFilter* filter = user_filter_in(source.substr(0, source.find('"')));
    if (filter != nullptr && std::ranges::count(filters, filter) == 0) filters.push_back(filter);
  }
  return filters;
}

void install_user_filters(UserFilters filters) {
  const std::scoped_lock lock(shelf().mutex);
  const Edition& last = shelf().editions.back();
  if (filters == last.users) return;
  std::vector<FilterSpec> specs(built_in_filters().begin(), built_in_filters().end());
  for (const UserFilter* filter : filters.loaded) specs.push_back(filter->spec);
  std::ranges::sort(specs, {}, &FilterSpec::name);
  const int version = last.version + (filters.loaded == last.users.loaded ? 0 : 1);
  shelf().editions.push_back({std::move(specs), std::move(filters), version});
  shelf().newest = &shelf().editions.back();
}

const UserFilters& user_filters() { return edition().users; }

const UserFilter* find_user_filter(std::string_view name) {
  for (const UserFilter* filter : user_filters().loaded) {
    if (filter->spec.name == name) return filter;
  }
  return nullptr;
}

int catalog_version() { return edition().version; }

SteadyCatalog::SteadyCatalog() : is_outermost_(steady_edition == nullptr) { steady_edition = &edition(); }

SteadyCatalog::~SteadyCatalog() {
  if (is_outermost_) steady_edition = nullptr;
}

std::span<const FilterSpec> catalog() { return edition().specs; }

const FilterSpec* find_filter(std::string_view name) {
  const auto filters = catalog();
  const auto found = std::ranges::lower_bound(filters, name, {}, &FilterSpec::name);
  return found == filters.end() || found->name != name ? nullptr : &*found;
}

}  // namespace fuselab
