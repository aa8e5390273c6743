#include "app/folder_steps.hpp"

#include <algorithm>
#include <utility>

#include "app/window.hpp"
#include "engine/image_folder.hpp"

namespace fuselab {

namespace fs = std::filesystem;

std::string FolderSteps::input_path() const {
  const std::vector<Node>& nodes = lab_.graph().nodes;
  const auto input = std::ranges::find(nodes, input_filter, &Node::filter);
  return input == nodes.end() ? "" : input->path;
}

std::vector<std::string*> FolderSteps::compared_files() {
  std::vector<std::string*> paths{&lab_.view.reference};
  for (ViewSource* source : sources_in(lab_.view)) {
    if (source->kind == ViewSource::Kind::file) paths.push_back(&source->name);
  }
  return paths;
}

void FolderSteps::follow() {
  if (std::exchange(graph_, lab_.graphs_opened()) != graph_) {
    listing_ = {};
    steps_ = 0;
    paired_input_ = input_path();
  }
  if (listing_.valid()) {
    if (listing_.wait_for(std::chrono::seconds(0)) != std::future_status::ready) return;
    finish(listing_.get());
  }
  const fs::path before = paired_input_, now = input_path();
  if (now.empty()) steps_ = 0;
  if (steps_ == 0 && now == before) return;

  Move move{now, now, {}, {}, {}};
  for (const std::string* path : compared_files()) {
    const fs::path file = *path;
    const bool is_partner =
        !file.empty() && file.stem() == before.stem() && file.parent_path() != before.parent_path();
    if (is_partner && now.parent_path() == before.parent_path()) move.partners[*path] = *path;
  }
  if (steps_ == 0 && move.partners.empty()) {
    paired_input_ = now;
  } else {
    start(std::move(move), std::exchange(steps_, 0));
  }
}

void FolderSteps::start(Move move, int steps) {
  const auto promise = std::make_shared<std::promise<Move>>();
  listing_ = promise->get_future();
  tasks_.post([promise, steps, move = std::move(move)]() mutable {
    try {
      if (steps != 0) {
        const FolderPlace place = step_in_folder(move.from, steps);
        move.to = place.file;
        move.news = place.file.filename().string() + ", image " + std::to_string(place.index + 1) + " of " +
                    std::to_string(place.count);
      }
      for (auto& [old_path, path] : move.partners) path = partner_of(move.to, old_path);
    } catch (const std::exception& error) {
      move.to = move.from;
      move.partners.clear();
      move.error = error.what();
    }
    promise->set_value(std::move(move));
    WindowSystem::wake();
  });
}

// The input takes even a file that will not load, or no step could get past it.
void FolderSteps::finish(const Move& move) {
  if (input_path() != move.from) return;
  paired_input_ = move.to;
  if (move.to != move.from) lab_.graph().find(lab_.graph().ids_of(input_filter).front())->path = move.to;
  for (std::string* path : compared_files()) {
    if (const auto partner = move.partners.find(*path); partner != move.partners.end())
      *path = partner->second;
  }
  if (!move.error.empty()) {
    lab_.refuse(move.error);
  } else if (!move.news.empty()) {
    lab_.say(move.news);
  }
}

}  // namespace fuselab
