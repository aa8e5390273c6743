#include "app/viewer/pane_painter.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "app/window.hpp"
#include "core/embedded.hpp"
#include "core/error.hpp"

namespace fuselab {

std::span<const EmbeddedFile> shader_files();

namespace {

constexpr size_t upload_bytes_in_frame = size_t{32} << 20;

GLenum format_of(const ImageInfo& info) {
  return info.samples() == 4 ? GL_RGBA : (info.samples() == 2 ? GL_RG : GL_RED);
}

// The shader reads any layout as colour with alpha.
void allocate_float_texture(const GlObject& texture, const ImageInfo& info) {
  const bool is_colour = info.colour_channels() == 3;
  allocate_texture(texture, info.size, is_colour ? GL_RGBA32F : (info.has_alpha() ? GL_RG32F : GL_R32F));
  const GLint alpha = is_colour ? GL_ALPHA : GL_GREEN;
  const std::array<GLint, 4> swizzle{GL_RED, is_colour ? GL_GREEN : GL_RED, is_colour ? GL_BLUE : GL_RED,
                                     info.has_alpha() ? alpha : GL_ONE};
  glBindTexture(GL_TEXTURE_2D, texture.name());
  glTexParameteriv(GL_TEXTURE_2D, GL_TEXTURE_SWIZZLE_RGBA, swizzle.data());
  glBindTexture(GL_TEXTURE_2D, 0);
}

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

void PanePainter::paint(const ShownPicture& picture, const Placement& placement, const Look& look) {
  shown_floats_.reset();
  next_floats_.reset();
  paint_texture(picture.texture, picture.number, placement, look);
}

void PanePainter::paint(const SharedImage& floats, const Placement& placement, const Look& look) {
  if (!shown_floats_ || shown_floats_->image != floats) upload_some(floats);
  // Counting down keeps these apart from the display's pictures.
  if (shown_floats_) paint_texture(shown_floats_->texture.name(), -float_pictures_, placement, look);
  if (!shown_floats_ || shown_floats_->image != floats) WindowSystem::wake();
}

// An upload that has begun is finished first, or a drag would never show anything.
void PanePainter::upload_some(const SharedImage& floats) {
  if (!next_floats_ || !next_floats_->image) {
    if (!next_floats_ || next_floats_->info != floats->info()) {
      next_floats_.reset();
      auto fresh = std::make_unique<FloatTexture>();
      allocate_float_texture(fresh->texture, fresh->info = floats->info());
      next_floats_ = std::move(fresh);
    }
    next_floats_->image = floats;
    next_floats_->rows_uploaded = 0;
  }
  FloatTexture& next = *next_floats_;
  const int height = next.info.size.height;
  const int rows = std::clamp(static_cast<int>(upload_bytes_in_frame / next.info.row_bytes()), 1,
                              height - next.rows_uploaded);
  glBindTexture(GL_TEXTURE_2D, next.texture.name());
  glTexSubImage2D(GL_TEXTURE_2D, 0, 0, next.rows_uploaded, next.info.size.width, rows, format_of(next.info),
                  GL_FLOAT, next.image->row<float>(next.rows_uploaded));
  glBindTexture(GL_TEXTURE_2D, 0);
  next.rows_uploaded += rows;
  if (next.rows_uploaded < height) return;
  std::swap(shown_floats_, next_floats_);
  if (next_floats_) next_floats_->image.reset();
  ++float_pictures_;
}

void PanePainter::paint_texture(unsigned texture, int64_t number, const Placement& placement,
                                const Look& look) {
  if (number == painted_picture_ && placement == painted_placement_ && look == painted_look_) return;
  glBindFramebuffer(GL_FRAMEBUFFER, framebuffer_.name());
  if (placement.pane != painted_placement_.pane) {
    allocate_texture(texture_, placement.pane);
    glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, texture_.name(), 0);
  }
  painted_picture_ = number;
  painted_look_ = look;
  painted_placement_ = placement;

  const auto uniform = [&](const char* name) { return glGetUniformLocation(program_.name(), name); };
  const auto set_colour = [&](const std::string& name, ImU32 packed) {
    const ImVec4 colour = ImGui::ColorConvertU32ToFloat4(packed);
    glUniform3f(uniform(name.c_str()), colour.x, colour.y, colour.z);
  };
  glUseProgram(program_.name());
  glUniform2f(uniform("origin"), placement.left, placement.top);
  glUniform1f(uniform("zoom"), placement.zoom);
  glUniform1f(uniform("checker_side"), px(8));
  glUniform1i(uniform("channel"), static_cast<int>(look.channel));
  glUniform1i(uniform("mapping"), static_cast<int>(look.mapping));
  glUniform1f(uniform("exposure_gain"), std::exp2(look.exposure));
  glUniform1i(uniform("is_linear"), look.is_linear);
  glUniform1i(uniform("mark_clipping"), look.mark_clipping);
  glUniform1i(uniform("mark_nan"), look.mark_nan);
  glUniform2f(uniform("range"), look.first, look.last);
  for (size_t i = 0; i < look.ramp.size(); ++i) set_colour("ramp[" + std::to_string(i) + "]", look.ramp[i]);
  set_colour("surround", palette::well);
  set_colour("nan_colour", palette::nan_mark);
  set_colour("over_colour", palette::over_mark);
  set_colour("under_colour", palette::under_mark);

  glViewport(0, 0, placement.pane.width, placement.pane.height);
  glBindVertexArray(vertices_.name());
  glBindTexture(GL_TEXTURE_2D, texture);
  glDrawArrays(GL_TRIANGLES, 0, 3);

  glBindTexture(GL_TEXTURE_2D, 0);  // CUDA will map it after the next flip.
  glBindVertexArray(0);
  glUseProgram(0);
  glBindFramebuffer(GL_FRAMEBUFFER, 0);
}

}  // namespace fuselab
