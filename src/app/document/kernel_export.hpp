// Exports the graph as a CUDA file on the session's worker, and says how that went.
#pragma once

#include "app/lab.hpp"
#include "core/error.hpp"
#include "core/files.hpp"
#include "core/text.hpp"
#include "engine/session/study.hpp"
#include "export/export.hpp"

namespace fuselab {

class KernelExport {
 public:
  explicit KernelExport(Lab& lab) : lab_(lab), study_(lab.session, Pace::at_rest, &carry_out) {}

  // For images like the first input's. Throws while the name can still be mended.
  void start(const std::filesystem::path& path) {
    if (path.extension() != ".cu") throw Error("The name of a CUDA file must end in .cu.");
    if (is_awaited_) throw Error("The last CUDA file is still being made. Try again in a moment.");
    CudaFileOptions options{.name = path.stem().string()};
    if (const std::vector<std::string> inputs = lab_.graph().ids_of(input_filter); !inputs.empty()) {
      if (const SharedImage image = lab_.image_of(*lab_.graph().find(inputs.front())))
        options.input = image->info();
    }
    options.output_depth = options.input.depth;
    study_.ask({lab_.graph(), options, path});
    is_awaited_ = true;
    lab_.say("Exporting " + path.filename().string() + "...");
  }

  [[nodiscard]] bool is_awaited() const { return is_awaited_; }

  // In every frame.
  void poll() {
    if (!is_awaited_ || study_.is_working()) return;
    is_awaited_ = false;
    const auto reply = study_.reply();
    study_.withdraw();
    if (!reply.answer) return lab_.complain(reply.error);
    const std::string done = "Exported " + reply.question->path.string();
    if (reply.answer->empty()) return lab_.say(done);
    lab_.message = Message{done + ". " + *reply.answer, false, std::nullopt};
  }

 private:
  struct Order {
    Graph graph;
    CudaFileOptions options;
    std::filesystem::path path;

    bool operator==(const Order&) const = default;
  };

  // Gives the file's notices.
  static std::string carry_out(const Order& order, const Study<Order, std::string>::Context& context) {
    const ExportedFile file = export_graph(order.graph, order.options, context.backend, context.stop);
    write_file(order.path, file.text);
    return joined(file.notices, " ");
  }

  Lab& lab_;
  Study<Order, std::string> study_;
  bool is_awaited_ = false;
};

}  // namespace fuselab
