// The folder that --filters names: loading its headers, and following them as they are saved.
#pragma once

#include <condition_variable>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <thread>

#include "graph/graph.hpp"
#include "graph/user_filters.hpp"

namespace fuselab {

// Its filters are in the catalog for as long as it lives.
class FilterFolder {
 public:
  // Waits for the compiler. A header that does not load is listed in user_filters().mistakes.
  explicit FilterFolder(std::filesystem::path folder);
  ~FilterFolder();
  FilterFolder(const FilterFolder&) = delete;
  FilterFolder& operator=(const FilterFolder&) = delete;

 private:
  friend class FilterWatcher;

  struct Contents {
    std::string text, error;

    bool operator==(const Contents&) const = default;
  };
  using Listing = std::map<std::filesystem::path, Contents>;

  struct Header {
    Contents contents;
    const UserFilter* last_good = nullptr;
    std::vector<FilterMistake> mistakes;
  };

  [[nodiscard]] Listing list() const;
  [[nodiscard]] std::vector<std::filesystem::path> changed_in(const Listing& listing) const;
  UserFilters catch_up(const Listing& listing, const std::stop_token& stop);

  std::filesystem::path folder_;
  std::map<std::filesystem::path, Header> headers_;
};

// Compiles what changes in the folder, on a thread of its own. Its owner installs the results.
class FilterWatcher {
 public:
  struct News {
    std::vector<std::filesystem::path> compiling;  // Files on which work has just begun.
    std::optional<UserFilters> filters;
  };

  // `wake` is called, on another thread, when there is news.
  FilterWatcher(FilterFolder& folder, std::function<void()> wake);

  News take_news();

 private:
  void watch(const std::stop_token& stop);
  void tell(const std::function<void(News&)>& change);

  FilterFolder& folder_;
  std::function<void()> wake_;
  std::mutex mutex_;
  News news_;
  std::jthread thread_;  // Last, so that it ends first.
};

// Fits the nodes of filters that were `before` to the catalog as it is now. Values are clamped to new ranges,
// and those that no longer mean anything are dropped, as are wires to sockets that have gone.
void reconcile_nodes(Graph& graph, const UserFilters& before);

}  // namespace fuselab
