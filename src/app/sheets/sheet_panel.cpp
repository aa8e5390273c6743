#include "app/sheets/sheet_panel.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "app/widgets/units.hpp"
#include "app/widgets/widgets.hpp"
#include "core/error.hpp"
#include "engine/comparing/figure.hpp"

namespace fuselab {
namespace {

// Returns its height.
float draw_warning(const ImRect& area, const std::string& text, Probe& probe) {
  if (text.empty()) return 0;
  const TextStyle style = in_colour(note_style, palette::warning);
  float y = area.Min.y;
  for (const std::string& line : wrapped(text, area.GetWidth(), 3, style)) {
    draw_text({area.Min.x, y}, {0, 0}, line, style);
    y += px(17);
  }
  probe.mark("sheet", "warning", {area.Min, {area.Max.x, y}});
  return y + px(5) - area.Min.y;
}

}  // namespace

FoundReference find_reference(Lab& lab) {
  if (!lab.view.reference.empty()) return {lab.image_file(lab.view.reference), {}};
  const auto input = std::ranges::find(lab.graph().nodes, input_filter, &Node::filter);
  if (!lab.view.against_input || input == lab.graph().nodes.end()) return {};
  return {lab.file_of(*input), input->params};
}

void offer_input_as_reference(ViewState& view, Probe& probe) {
  if (!view.reference.empty()) return;
  ImGui::Checkbox("Score against the input", &view.against_input);
  probe.mark_last_item("button", "Score against the input");
  item_tooltip("For a graph that spoils its input first, and then repairs it.");
}

void draw_ranking_choice(ViewState& view, Probe& probe, int count) {
  constexpr std::array titles{"PSNR", "SSIM", "FLIP"};
  constexpr std::array helps{"The mean squared error, in decibels. Higher is better.",
                             "How alike the structure is, up to 1. Higher is better.",
                             "How much a viewer would notice the errors, from 0. Lower is better."};
  const int present = static_cast<int>(view.ranking) < count ? static_cast<int>(view.ranking) : 0;
  for (int i = 0; i < count; ++i) {
    if (i > 0) ImGui::SameLine(0, px(2));
    if (toggle_button(titles[i], i == present)) view.ranking = static_cast<Ranking>(i);
    probe.mark_last_item("ranking", titles[i]);
    item_tooltip(helps[i]);
  }
}

void draw_empty_well(const ImRect& well, std::string_view title, std::string_view text) {
  ImGui::GetWindowDrawList()->AddRectFilled(well.Min, well.Max, palette::well);
  const TextStyle style{palette::dim};
  const std::vector<std::string> lines = wrapped(text, std::min(well.GetWidth() - px(32), px(480)), 6, style);
  ImVec2 at = well.GetCenter() - ImVec2(0, px(36) + px(10) * lines.size());
  draw_text(at, {0.5F, 0}, title, {palette::text, Font::bold, large_text});
  at.y += px(30);
  for (const std::string& line : lines) {
    draw_text(at, {0.5F, 0}, line, style);
    at.y += px(20);
  }
  ImGui::SetCursorScreenPos(ImFloor(at + px(0, 12)));
  ImGui::Dummy({0, 0});
  ImGui::SameLine(0, 0);
}

SheetPanel::SheetPanel(Lab& lab, FileCommands& files, Probe& probe)
    : lab_(lab),
      files_(files),
      probe_(probe),
      study_(lab.session, Pace::at_rest,
             [maker = maker_](const SheetRequest& request, const auto& context) {
               return maker->make(context.backend, request, context.so_far, context.stop);
             }),
      figure_(lab.session, Pace::at_rest,
              [maker = maker_](const FigureOrder& order, const auto& context) {
                return make_figure(context.backend, *maker, order, context.stop);
              }),
      cells_(lab.view, probe) {}

std::optional<CellEvent> SheetPanel::draw(const ImRect& well, const std::vector<SheetItem>& items,
                                          const SheetLook& look, const std::function<void()>& draw_buttons) {
  is_shown_ = true;
  columns_ = look.rows.empty() ? 0 : static_cast<int>(look.columns.size());
  const Rect detail = cells_.detail();
  // A slider changes a cell or two of a grid, but the whole of a sweep.
  const bool current = follow(items, look.is_grid && lab_.dragged);
  const float column_left = well.Max.x - px(204);
  ImGui::GetWindowDrawList()->AddRectFilled(well.Min, {column_left, well.Max.y}, palette::well);
  ImRect area(well.Min + px(8, 8), ImVec2(column_left, well.Max.y) - px(8, 8));
  area.Min.y += draw_warning(area, error_.empty() ? sheet_.warning : error_, probe_);
  const std::optional<CellEvent> event = cells_.draw(area, sheet_, look, current);
  draw_column({{column_left, well.Min.y}, well.Max}, draw_buttons);
  if (cells_.detail() != detail) WindowSystem::wake();
  return event;
}

bool SheetPanel::follow(const std::vector<SheetItem>& items, bool live) {
  const FoundReference reference = find_reference(lab_);
  request_ = {{}, reference.image, lab_.view.region, lab_.view.luma, cells_.detail(), live, reference.levels};
  gaps_.clear();
  for (const SheetItem& item : items) {
    if (item.source.candidate) {
      request_.candidates.emplace_back(*item.source.candidate).label = item.label;
    } else {
      gaps_.push_back({request_.candidates.size() + gaps_.size(), item.label,
                       item.source.error.empty() ? "Its image had not loaded yet." : item.source.error});
    }
  }
  study_.set_pace(live ? Pace::live : Pace::at_rest);
  study_.ask(request_);

  const auto reply = study_.reply();
  const bool current = study_.is_current(reply);
  // During a drag every reply is a little late.
  take_in(current || live ? reply.answer.get() : nullptr, items);
  error_ = current && !reply.error.empty() ? reply.error : (reference.image ? "" : reference.error);
  return current && !live;
}

// A cell keeps its last picture until it has a new one, so that nothing flickers.
void SheetPanel::take_in(const Sheet* newest, const std::vector<SheetItem>& items) {
  const auto find = [](const Sheet& sheet, const std::string& label) {
    const auto found = std::ranges::find(sheet.cells, label, &SheetCell::label);
    return found == sheet.cells.end() ? nullptr : &*found;
  };
  const Sheet& source = newest != nullptr ? *newest : sheet_;
  Sheet next{source.frame, source.reference, {}, source.device, source.warning};
  for (const SheetItem& item : items) {
    const SheetCell *known = find(source, item.label), *last = find(sheet_, item.label);
    SheetCell& cell =
        next.cells.emplace_back(known != nullptr && item.source.error.empty() ? *known : SheetCell{});
    cell.label = item.label;
    if (!item.source.error.empty()) cell.error = item.source.error;
    if (cell.overview || !cell.error.empty() || last == nullptr) continue;
    cell.size = last->size;
    cell.overview = last->overview;
    cell.detail = last->detail;
  }
  sheet_ = std::move(next);
}

void SheetPanel::draw_column(const ImRect& area, const std::function<void()>& draw_buttons) {
  begin_panel("sheet controls", area, px(10, 8));
  ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, px(6, 5));
  const float width = ImGui::GetContentRegionAvail().x;
  cells_.draw_overview(
      sheet_,
      {width, std::clamp(area.GetHeight() - px(lab_.view.reference.empty() ? 222 : 192), px(48), width)});
  const Rect crop = cells_.crop();
  const bool working = study_.is_working() || figure_.is_working();
  label(working || crop.empty() ? "Working..." : shortened(describe_part(crop), width, note_style),
        note_style);
  probe_.mark_last_item("crop", describe_part(crop));

  if (request_.reference) {
    draw_ranking_choice(lab_.view, probe_, 3);
    if (bool only_crop = lab_.view.region.has_value(); ImGui::Checkbox("Score the crop only", &only_crop))
      lab_.view.region = only_crop && !crop.empty() ? std::optional(crop) : std::nullopt;
    probe_.mark_last_item("button", "Score the crop only");
    item_tooltip("Makes the crop the selected region. Otherwise scores are of the whole image.");
  } else {
    paragraph("Judge by eye, or choose a reference below for scores.", note_style);
  }
  offer_input_as_reference(lab_.view, probe_);
  draw_buttons();
  ImGui::BeginDisabled(sheet_.leading_cell() == nullptr || figure_.is_working());
  if (ImGui::Button("Export figure...", {width, 0})) export_figure();
  probe_.mark_last_item("button", "Export figure");
  ImGui::EndDisabled();
  ImGui::PopStyleVar();
  ImGui::EndChild();
}

SharedImage SheetPanel::make_figure(Backend& backend, SheetMaker& maker, const FigureOrder& order,
                                    const std::stop_token& stop) {
  const SheetRequest& request = order.request;
  Sheet sheet = maker.make(backend, request, {}, stop);
  for (const Gap& gap : order.gaps) {
    SheetCell& cell = *sheet.cells.emplace(sheet.cells.begin() + static_cast<ptrdiff_t>(gap.index));
    cell.label = gap.label;
    cell.error = gap.reason;
  }
  FigureOptions options{
      .crop = request.detail, .scoring = {request.luma, request.region}, .columns = order.columns};
  for (const SheetCell& cell : sheet.cells) options.times.push_back(cell.us ? format_time(*cell.us) : "");
  return std::make_shared<const Image>(draw_figure(backend, sheet, options, stop).image);
}

void SheetPanel::export_figure() {
  files_.export_figure([this](const std::filesystem::path& path) {
    if (files_.figures_being_made > 0)
      throw Error("The last figure is still being made. Try again in a moment.");
    FigureOrder order{request_, gaps_, columns_, path};
    order.request.detail = cells_.crop();
    order.request.pictures_only = false;
    figure_.ask(std::move(order));
    ++files_.figures_being_made;
  });
}

void SheetPanel::end_frame() {
  if (const auto reply = figure_.reply(); figure_.is_current(reply) && reply.complete) {
    figure_.withdraw();
    --files_.figures_being_made;
    if (reply.answer) {
      lab_.session.save(*reply.answer, reply.question->path);
    } else {
      lab_.complain("No figure was exported: " + reply.error);
    }
  }
  was_shown_ = std::exchange(is_shown_, false);
  if (was_shown_) return;
  study_.withdraw();
  cells_.hide();
  request_ = {};
  gaps_.clear();
  sheet_ = {};
}

}  // namespace fuselab
