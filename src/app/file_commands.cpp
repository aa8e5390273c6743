#include "app/file_commands.hpp"

#include <utility>

#include "app/widgets.hpp"
#include "core/error.hpp"
#include "graph/graph_json.hpp"
#include "io/image_file.hpp"

namespace fuselab {

namespace fs = std::filesystem;

fs::path FileCommands::first_image() const {
  for (const Node& node : lab_.graph().nodes) {
    if (node.filter == input_filter && !node.path.empty()) return node.path;
  }
  return {};
}

// The folder of `file`, or else of whatever else is open.
fs::path FileCommands::nearby_folder(const fs::path& file) const {
  for (const fs::path& known : {file, lab_.document.file(), first_image()}) {
    if (!known.empty()) return known.parent_path();
  }
  std::error_code failure;
  const fs::path current = fs::current_path(failure);
  return failure ? "/" : current;
}

void FileCommands::open_image() {
  browser_.open({.title = "Open an image",
                 .button = "Open",
                 .folder = nearby_folder(first_image()),
                 .name = "",
                 .extensions = {".png", ".jpg", ".jpeg", ".npy", ".bmp", ".tga", ".gif", ".psd", ".hdr",
                                ".pgm", ".ppm"},
                 .use = [this](const fs::path& path) { lab_.open_image(lab_.input_to_open_into(), path); }});
}

void FileCommands::open_graph() {
  browser_.open({.title = "Open a graph",
                 .button = "Open",
                 .folder = nearby_folder({}),
                 .name = "",
                 .extensions = {".json"},
                 .use = [this](const fs::path& path) { open_graph_with_images(path, {}); }});
}

// Throws before anything has changed if the file is no graph.
void FileCommands::open_graph_with_images(const fs::path& file, const std::vector<fs::path>& images) {
  load_graph(file);
  after_securing_work([this, file, images] {
    lab_.open(load_graph(file),
              fs::absolute(file));  // Read again, as the answer may have been to save over it.
    open_images(images);
  });
}

void FileCommands::open_example(const Example& example) {
  after_securing_work([this, example] { lab_.open(parse_graph(example.json)); });
}

void FileCommands::open_files(std::span<const fs::path> files) {
  std::optional<fs::path> graph;
  std::vector<fs::path> images;
  for (const fs::path& file : files) {
    if (is_graph_file(file)) {
      graph = file;
    } else {
      images.push_back(file);
    }
  }
  lab_.attempt([&] { graph ? open_graph_with_images(*graph, images) : open_images(images); });
}

void FileCommands::open_images(std::span<const fs::path> images) {
  if (images.size() == 1) return lab_.open_image(lab_.input_to_open_into(), images.front());
  const std::vector<std::string> inputs = lab_.graph().ids_of(input_filter);
  for (size_t i = 0; i < std::min(images.size(), inputs.size()); ++i) lab_.open_image(inputs[i], images[i]);
  if (images.size() > inputs.size()) {
    lab_.complain("The graph has " + counted(inputs.size(), "input node") + ", so " +
                  images[inputs.size()].string() + " was not opened.");
  }
}

void FileCommands::save_and_then(const Action& next) {
  if (lab_.document.file().empty()) return save_as_and_then(next);
  lab_.attempt([&] {
    lab_.document.save_as(lab_.document.file());
    lab_.say("Saved " + lab_.document.file().string());
    next();
  });
}

void FileCommands::save_as_and_then(const Action& next) {
  browser_.open({.title = "Save the graph",
                 .button = "Save",
                 .folder = nearby_folder({}),
                 .name = lab_.document.file().empty() ? "graph.json" : lab_.document.name(),
                 .extensions = {".json"},
                 .writing = true,
                 .use = [this, next](const fs::path& path) {
                   if (!is_graph_file(path)) throw Error("The name of a graph file must end in .json.");
                   lab_.document.save_as(path);
                   lab_.say("Saved " + path.string());
                   lab_.attempt(next);
                 }});
}

void FileCommands::export_image() {
  const std::string source = first_image().empty() ? "picture" : first_image().stem().string();
  browser_.open({.title = "Export the picture as PNG, JPEG or NumPy",
                 .button = "Export",
                 .folder = nearby_folder(last_export_.empty() ? first_image() : last_export_),
                 .name = source + "-filtered.png",
                 .extensions = {".png", ".jpg", ".jpeg", ".npy"},
                 .writing = true,
                 .use = [this](const fs::path& path) {
                   output_depth(path, Depth::u8);  // Refuses an unknown format while the name can be mended.
                   lab_.export_view(path);
                   last_export_ = path;
                 }});
}

void FileCommands::quit() {
  after_securing_work([this] {
    lab_.message.reset();
    if (lab_.results().files_being_written > 0) lab_.say("Fuselab closes once the export is written.");
    has_quit_ = true;
  });
}

void FileCommands::after_securing_work(Action action) {
  if (lab_.document.has_unsaved_work()) {
    awaiting_answer_ = std::move(action);
  } else {
    action();
  }
}

void FileCommands::draw_dialogs() {
  browser_.draw(probe_);
  if (awaiting_answer_ && !browser_.is_open()) draw_unsaved_question();
}

void FileCommands::draw_unsaved_question() {
  if (!ImGui::IsPopupOpen("unsaved")) ImGui::OpenPopup("unsaved");
  ImGui::SetNextWindowPos(ImGui::GetIO().DisplaySize / 2, ImGuiCond_Always, {0.5F, 0.5F});
  ImGui::SetNextWindowSize(px(400, 0));
  if (!begin_dialog("unsaved", "Save your changes?")) return;
  paragraph(lab_.document.name() + " has changes that are not saved.", {palette::dim});
  ImGui::Dummy(px(0, 6));

  const float cancel_at = ImGui::GetCursorPosX() + ImGui::GetContentRegionAvail().x - button_width("Cancel") -
                          button_width("Save") - px(10);
  const bool discard = ImGui::Button("Discard");
  probe_.mark_last_item("button", "Discard");
  ImGui::SameLine(cancel_at);
  const bool cancel = ImGui::Button("Cancel") || ImGui::IsKeyPressed(ImGuiKey_Escape, false);
  probe_.mark_last_item("button", "Cancel");
  ImGui::SameLine();
  const bool keep = primary_button("Save");
  probe_.mark_last_item("button", "Save");

  if (discard || cancel || keep) {
    const Action action = std::exchange(awaiting_answer_, nullptr);
    ImGui::CloseCurrentPopup();
    if (discard) lab_.attempt(action);
    if (keep) save_and_then(action);
  }
  ImGui::EndPopup();
}

}  // namespace fuselab
