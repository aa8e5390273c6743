#include "app/pane_painter.hpp"

#include <algorithm>
#include <array>

#include "app/theme.hpp"
#include "core/embedded.hpp"
#include "core/error.hpp"

namespace fuselab {

std::span<const EmbeddedFile> shader_files();

namespace {

void attach_shader(const GlObject& program, GLenum kind, std::string_view path) {
  const auto files = shader_files();
  const char* source = std::ranges::find(files, path, &EmbeddedFile::path)->text.data();
  const GlObject shader = GlObject::shader(kind);
  glShaderSource(shader.name(), 1, &source, nullptr);
  glCompileShader(shader.name());

  GLint compiled = GL_FALSE;
  glGetShaderiv(shader.name(), GL_COMPILE_STATUS, &compiled);
  if (compiled == GL_FALSE) {
    std::array<char, 2048> log{};
    glGetShaderInfoLog(shader.name(), log.size(), nullptr, log.data());
    throw Error("the graphics driver cannot compile " + std::string(path) + ": " + log.data());
  }
  glAttachShader(program.name(), shader.name());
}

}  // namespace

PanePainter::PanePainter() {
  attach_shader(program_, GL_VERTEX_SHADER, "pane.vert");
  attach_shader(program_, GL_FRAGMENT_SHADER, "picture.frag");
  glLinkProgram(program_.name());
  GLint linked = GL_FALSE;
  glGetProgramiv(program_.name(), GL_LINK_STATUS, &linked);
  if (linked == GL_FALSE) throw Error("the graphics driver cannot link the viewer's shaders");
}

void PanePainter::paint(const ShownPicture& picture, const Placement& placement) {
  if (picture.number == painted_picture_ && placement == painted_placement_) return;
  glBindFramebuffer(GL_FRAMEBUFFER, framebuffer_.name());
  if (placement.pane != painted_placement_.pane) {
    allocate_texture(texture_, placement.pane);
    glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, texture_.name(), 0);
  }
  painted_picture_ = picture.number;
  painted_placement_ = placement;

  const auto uniform = [&](const char* name) { return glGetUniformLocation(program_.name(), name); };
  const ImVec4 surround = ImGui::ColorConvertU32ToFloat4(palette::well);
  glUseProgram(program_.name());
  glUniform2f(uniform("origin"), placement.left, placement.top);
  glUniform1f(uniform("zoom"), placement.zoom);
  glUniform1f(uniform("checker_side"), px(8));
  glUniform3f(uniform("surround"), surround.x, surround.y, surround.z);

  glViewport(0, 0, placement.pane.width, placement.pane.height);
  glBindVertexArray(vertices_.name());
  glBindTexture(GL_TEXTURE_2D, picture.texture);
  glDrawArrays(GL_TRIANGLES, 0, 3);

  glBindTexture(GL_TEXTURE_2D, 0);  // CUDA will map it after the next flip.
  glBindVertexArray(0);
  glUseProgram(0);
  glBindFramebuffer(GL_FRAMEBUFFER, 0);
}

}  // namespace fuselab
