// The operating system's window, with its OpenGL context and Dear ImGui.
#pragma once

#include <chrono>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "core/image.hpp"

struct GLFWwindow;

namespace fuselab {

// The connection to the desktop. It must outlive the window, and every thread that calls wake().
class WindowSystem {
 public:
  WindowSystem();
  ~WindowSystem();
  WindowSystem(const WindowSystem&) = delete;
  WindowSystem& operator=(const WindowSystem&) = delete;

  // For any thread: makes the window draw a frame.
  static void wake();
};

class Window {
 public:
  // With no `size` it takes the remembered one, or a comfortable one, as far as the desktop has room.
  Window(std::optional<Size> size, std::optional<Size> remembered);
  ~Window();
  Window(const Window&) = delete;
  Window& operator=(const Window&) = delete;

  // Sleeps until there is a reason to draw, or until `deadline`.
  void wait_for_events(std::optional<std::chrono::steady_clock::time_point> deadline);
  // Whether the interface has caught up with all input, so that another frame would look the same.
  [[nodiscard]] bool is_quiet() const { return frames_owed_ == 0; }

  // For a projector, all is drawn as large as the window has room for.
  void begin_frame(bool presenting);
  void render();
  // A part of the frame, in device pixels. Call it between render() and swap().
  [[nodiscard]] Image read_pixels(Rect part) const;
  void swap();

  [[nodiscard]] Size framebuffer_size() const;
  // On the desktop.
  [[nodiscard]] Rect bounds() const;
  void set_title(const std::string& title);
  // Once after each time that the window was resized.
  std::optional<Size> take_new_size() { return std::exchange(new_size_, std::nullopt); }
  bool take_close_request();
  std::vector<std::filesystem::path> take_dropped_files();

 private:
  [[nodiscard]] float interface_scale() const;

  std::unique_ptr<GLFWwindow, void (*)(GLFWwindow*)> window_;
  std::string title_;
  std::vector<std::filesystem::path> dropped_;
  std::optional<Size> new_size_;
  float scale_ = 0;
  int frames_owed_ = 3;
};

}  // namespace fuselab
