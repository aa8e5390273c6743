#include "engine/session_worker.hpp"

#include <algorithm>
#include <utility>

#include "compiler/lower.hpp"
#include "core/error.hpp"
#include "core/hash.hpp"
#include "engine/candidate.hpp"
#include "io/image_file.hpp"

namespace fuselab {
namespace {

using namespace std::chrono_literals;

// The window could not make a canvas. That is no fault of the back end's.
class CanvasRefused : public Error {
 public:
  using Error::Error;
};

std::string message_of(const std::exception& error) {
  if (dynamic_cast<const std::bad_alloc*>(&error) != nullptr) return "out of memory: try a smaller image";
  return error.what();
}

// Equal for pipelines with the same pixels and the same reports, as before and after adding an unwired node.
uint64_t fingerprint(const Pipeline& pipeline) {
  Hasher hasher;
  hasher.add(pipeline.shape);
  for (const Stage& stage : pipeline.stages) {
    hasher.add(stage.content);
    for (const int node : stage.nodes) hasher.add(pipeline.node_ids[node]);
  }
  return hasher.value();
}

Job export_job(const ExportOrder& order) {
  const Edit& edit = order.edit;
  const Depth depth =
      output_depth(order.path, edit.inputs.empty() ? Depth::u8 : edit.inputs.front()->info().depth);
  return job_of({{}, edit.graph, edit.inputs, edit.viewed}, depth);
}

}  // namespace

void SessionWorker::run() {
  if (!start_backend()) return;
  for (bool open = true; open;) {
    open = read_mail();
    for (const ExportOrder& order : std::exchange(exports_, {})) export_image(order);
    if (open) follow_edit();
  }
}

bool SessionWorker::start_backend() {
  try {
    ChosenBackend chosen = mailbox_.options.make_backend();
    backend_ = std::move(chosen.backend);
    publish([&](Snapshot& snapshot) {
      snapshot.backend = backend_->name();
      snapshot.device = backend_->device();
      snapshot.why_not_gpu = chosen.why_not_gpu;
    });
    return true;
  } catch (const std::exception& error) {
    publish([&](Snapshot& snapshot) { snapshot.fatal_error = message_of(error); });
    return false;
  }
}

bool SessionWorker::fall_back_to_cpu(const std::string& cause) {
  if (backend_->name() == "cpu") return false;
  backend_ = choose_backend(BackendChoice::cpu).backend;
  progress_ = {};
  publish([&](Snapshot& snapshot) {
    snapshot.backend = backend_->name();
    snapshot.device = backend_->device();
    snapshot.why_not_gpu = cause;
    snapshot.phase = WorkPhase::drawing;
    snapshot.timings = {};
    snapshot.verdict.reset();
    mailbox_.notices.push_back(
        {"The GPU failed, so work goes on with the CPU. Restart Fuselab to try the GPU again. " + cause,
         true});
  });
  return true;
}

// Takes all the news at once, so that whatever comes later finds a fresh stop source to signal.
bool SessionWorker::read_mail() {
  const std::scoped_lock lock(mailbox_.mutex);
  edit_ = mailbox_.started = mailbox_.newest;
  edit_number_ = mailbox_.newest_number;
  exports_.swap(mailbox_.exports);
  if (std::exchange(mailbox_.redraw, false)) progress_.drawn = {};
  mailbox_.started_at = std::chrono::steady_clock::now();
  mailbox_.interruption = {};
  mailbox_.abandonment = {};
  interruption_ = mailbox_.interruption.get_token();
  abandonment_ = mailbox_.abandonment.get_token();
  return !mailbox_.closing;
}

void SessionWorker::follow_edit() {
  try {
    const bool has_picture = edit_ && lower_edit();
    if (has_picture) {
      draw_visible_views();
      wait_for_specialised_kernels();
    }
    if (has_picture && edit_->dragged) enter(WorkPhase::dragging);
    run_studies(Pace::live);
    if (!edit_ || !edit_->dragged) {
      if (has_picture) examine_picture(&SessionWorker::compare_and_measure);
      run_studies(Pace::at_rest);
      if (has_picture) examine_picture(&SessionWorker::tune);
      if (has_picture) enter(WorkPhase::settled);
    }
  } catch (const Cancelled&) {
    return;
  } catch (const CanvasRefused& refusal) {
    settle_with_error(refusal.what());
  } catch (const UserFilterError& error) {
    settle_with_error(error.what());
  } catch (const std::exception& error) {
    if (fall_back_to_cpu(message_of(error))) return;
    settle_with_error(message_of(error));
  }
  sleep_until_interrupted();
}

bool SessionWorker::lower_edit() {
  Job job{nullptr, edit_->inputs};
  try {
    job.pipeline = std::make_shared<const Pipeline>(
        lower_for_screen(edit_->graph, infos_of(job.inputs), edit_->viewed, job_.pipeline.get()));
  } catch (const std::exception& error) {
    settle_with_error(message_of(error));
    return false;
  }
  const bool is_new = !job_.pipeline || job.inputs != job_.inputs ||
                      fingerprint(*job.pipeline) != fingerprint(*job_.pipeline);
  job_ = std::move(job);
  if (is_new) progress_ = {};

  const std::scoped_lock lock(mailbox_.mutex);
  Snapshot& snapshot = mailbox_.snapshot;
  snapshot.edit = edit_number_;
  snapshot.phase = WorkPhase::drawing;
  snapshot.error.clear();
  if (is_new) {
    snapshot.verdict.reset();
    if (!edit_->show_staged) snapshot.timings.staged.reset();
    // A visible view keeps its timing for as long as it keeps its picture.
    for (const Mode view : both_modes) {
      if (std::optional<Timing>& timing = snapshot.timings[view]) timing->measured = false;
    }
  }
  return true;
}

std::span<const Mode> SessionWorker::visible_views() const {
  return std::span(both_modes).first(edit_->show_staged ? 2 : 1);
}

void SessionWorker::draw_visible_views() {
  ask_for_canvases();
  for (const Mode view : visible_views()) {
    if (!progress_.drawn[view]) draw(view);
  }
}

void SessionWorker::wait_for_specialised_kernels() {
  for (const Mode view : visible_views()) {
    for (auto interval = 4ms; progress_.generic[view];) {
      enter(WorkPhase::compiling);
      pause(interval);
      if (!backend_->prepare(job_, view)) continue;
      draw(view);
      interval = std::min(interval * 2, 250ms);  // A drag's own kernels may need longer still.
    }
  }
}

// These need several times the memory of a draw. Lacking it is no reason to give up a GPU that can draw.
void SessionWorker::examine_picture(void (SessionWorker::*step)()) {
  if (progress_.out_of_memory) return;
  try {
    (this->*step)();
  } catch (const OutOfMemory& error) {
    progress_.out_of_memory = true;
    publish([&](Snapshot&) {
      mailbox_.notices.push_back(
          {std::string("The verdict or the timings are missing: ") + error.what(), true});
    });
  }
}

void SessionWorker::compare_and_measure() {
  if (!progress_.compared) {
    enter(WorkPhase::measuring);
    throw_if_cancelled(interruption_);
    const Difference verdict = backend_->compare_modes(job_, interruption_);
    progress_.compared = true;
    publish([&](Snapshot& snapshot) { snapshot.verdict = verdict; });
  }
  for (const Mode mode : both_modes) {
    if (progress_.measured[mode]) continue;
    enter(WorkPhase::measuring);
    throw_if_cancelled(interruption_);
    const RunReport report = backend_->measure(job_, mode, Effort::glance, interruption_);
    progress_.measured[mode] = true;
    publish([&](Snapshot& snapshot) { snapshot.timings[mode] = Timing{report, true}; });
  }
}

void SessionWorker::tune() {
  if (progress_.tuned.fused && progress_.tuned.staged) return;
  enter(WorkPhase::tuning);
  pause(mailbox_.options.idle_before_tuning);
  for (const Mode mode : both_modes) {
    if (progress_.tuned[mode]) continue;
    throw_if_cancelled(interruption_);
    // Other kernels have other times, and must earn their own verdict.
    if (backend_->tune(job_, mode, interruption_)) progress_.measured[mode] = progress_.compared = false;
    progress_.tuned[mode] = true;
  }
  compare_and_measure();
}

std::shared_ptr<WaitingStudy> SessionWorker::next_study(Pace pace,
                                                        std::span<const std::shared_ptr<const void>> served) {
  const std::scoped_lock lock(mailbox_.mutex);
  const auto found = std::ranges::find_if(mailbox_.studies, [&](const auto& study) {
    return study->order.pace == pace && std::ranges::count(served, study->order.owner) == 0;
  });
  // A drag's edits come without a break, so live studies go on until the draw itself would be given up.
  const std::stop_token& stop = pace == Pace::live ? abandonment_ : interruption_;
  const bool any = found != mailbox_.studies.end() && !stop.stop_requested();
  mailbox_.studying_at_rest = any && pace == Pace::at_rest;
  return any ? *found : nullptr;
}

void SessionWorker::run_studies(Pace pace) {
  // Each live study has one turn, however quickly its owner asks anew, and then the picture has the next.
  std::vector<std::shared_ptr<const void>> served;
  while (const std::shared_ptr<WaitingStudy> study = next_study(pace, served)) {
    if (pace == Pace::live) served.push_back(study->order.owner);
    std::stop_source either;
    const auto stop = [&] { either.request_stop(); };
    const std::stop_callback on_edit(pace == Pace::live ? abandonment_ : interruption_, stop);
    const std::stop_callback on_withdrawal(study->withdrawal.get_token(), stop);
    try {
      const SteadyCatalog steady;
      study->order.run(*backend_, either.get_token());
    } catch (const Cancelled&) {
      continue;
    } catch (const std::exception& error) {
      study->order.fail(message_of(error));
    }
    publish([&](Snapshot&) { std::erase(mailbox_.studies, study); });
  }
  throw_if_cancelled(interruption_);
}

void SessionWorker::ask_for_canvases() {
  const CanvasSpec spec{job_.pipeline->outputs.front().info.size, backend_->name() != "cpu"};
  bool changed = false;
  {
    const std::scoped_lock lock(mailbox_.mutex);
    for (const Mode view : visible_views()) {
      Loan& loan = mailbox_.loans[view];
      changed |= loan.wanted != spec;
      loan.wanted = spec;
      loan.refusal.clear();
    }
  }
  if (changed) mailbox_.options.wake();
}

Canvas SessionWorker::borrow_canvas(Mode view) {
  std::unique_lock lock(mailbox_.mutex);
  Loan& loan = mailbox_.loans[view];
  const auto ready = [&] { return loan.state == Loan::State::lent && loan.spec == loan.wanted; };
  mailbox_.changed.wait(lock,
                        [&] { return ready() || !loan.refusal.empty() || interruption_.stop_requested(); });
  if (!loan.refusal.empty()) throw CanvasRefused(loan.refusal);
  if (!ready() || abandonment_.stop_requested()) throw Cancelled();
  loan.state = Loan::State::drawing;
  return loan.canvas;
}

void SessionWorker::draw(Mode view) {
  const Canvas canvas = borrow_canvas(view);
  RunReport report;
  try {
    report = backend_->draw(job_, view, canvas, edit_->dragged, abandonment_);
  } catch (...) {
    const std::scoped_lock lock(mailbox_.mutex);
    mailbox_.loans[view].state = Loan::State::lent;  // Half drawn, but nobody sees it.
    throw;
  }
  progress_.drawn[view] = true;
  progress_.generic[view] = report.generic;
  publish([&](Snapshot& snapshot) {
    mailbox_.loans[view].state = Loan::State::drawn;
    mailbox_.loans[view].picture = {edit_number_, report.generic};
    if (view == Mode::fused) {
      // Nodes whose results were kept for a drag did not run, and so keep their values too.
      if (edit_->dragged) report.values.merge(snapshot.values);
      snapshot.values = std::exchange(report.values, {});
    }
    if (!progress_.measured[view]) snapshot.timings[view] = Timing{std::move(report), false};
  });
}

void SessionWorker::export_image(const ExportOrder& order) {
  try {
    const Job job = export_job(order);
    RunResult result;
    try {
      result = backend_->run(job, Mode::fused, {});
    } catch (const UserFilterError&) {
      throw;
    } catch (const std::exception& error) {
      if (!fall_back_to_cpu(message_of(error))) throw;
      result = backend_->run(job, Mode::fused, {});
    }
    save_later(std::make_shared<const Image>(std::move(result.outputs.front())), order.path);
  } catch (const std::exception& error) {
    finish_file({"Nothing was exported: " + message_of(error), true});
  }
}

void SessionWorker::save_later(SharedImage image, std::filesystem::path path) {
  writer_.post([this, image = std::move(image), path = std::move(path)] {
    try {
      save_image(*image, path);
      finish_file({"Wrote " + path.string(), false});
    } catch (const std::exception& error) {
      finish_file({message_of(error), true});
    }
  });
}

void SessionWorker::finish_file(Notice notice) {
  {
    const std::scoped_lock lock(mailbox_.mutex);
    --mailbox_.snapshot.files_being_written;
    mailbox_.notices.push_back(std::move(notice));
  }
  mailbox_.options.wake();
}

// `change` runs with the mailbox locked.
void SessionWorker::publish(const std::function<void(Snapshot&)>& change) {
  const Counters counters = backend_ ? backend_->counters() : Counters{};
  {
    const std::scoped_lock lock(mailbox_.mutex);
    mailbox_.snapshot.counters = counters;
    change(mailbox_.snapshot);
  }
  mailbox_.changed.notify_all();
  mailbox_.options.wake();
}

void SessionWorker::enter(WorkPhase phase) {
  if (const std::scoped_lock lock(mailbox_.mutex); mailbox_.snapshot.phase == phase) return;
  publish([&](Snapshot& snapshot) { snapshot.phase = phase; });
}

void SessionWorker::settle_with_error(const std::string& error) {
  publish([&](Snapshot& snapshot) {
    snapshot.edit = edit_number_;
    snapshot.phase = WorkPhase::settled;
    snapshot.error = error;
  });
}

void SessionWorker::pause(std::chrono::milliseconds time) {
  std::unique_lock lock(mailbox_.mutex);
  if (mailbox_.changed.wait_for(lock, time, [&] { return interruption_.stop_requested(); }))
    throw Cancelled();
}

void SessionWorker::sleep_until_interrupted() {
  std::unique_lock lock(mailbox_.mutex);
  mailbox_.changed.wait(lock, [&] { return interruption_.stop_requested(); });
}

}  // namespace fuselab
