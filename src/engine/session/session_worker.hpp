// The worker thread's side of a Session: from an edit to pictures, a verdict, timings and a tuned plan.
#pragma once

#include "engine/session/session_mailbox.hpp"
#include "engine/task_queue.hpp"

namespace fuselab {

class SessionWorker {
 public:
  explicit SessionWorker(Mailbox& mailbox) : mailbox_(mailbox) {}

  // The body of the thread. It returns when the session closes.
  void run();

  // For any thread.
  void save_later(SharedImage image, std::filesystem::path path, WriteOptions options = {});

 private:
  // What has been done for the current job, so that work goes on where it was interrupted.
  struct Progress {
    PerMode<bool> measured, tuned;
    bool compared = false, out_of_memory = false, has_values = false;
  };

  // What a pane's canvas was last asked to hold.
  struct PaneWork {
    Job job;
    Mode mode = Mode::fused;
    bool visible = false, is_viewed = false, drawn = false, generic = false;
    std::string source{};
  };

  bool start_backend();
  bool fall_back_to_cpu(const std::string& cause);
  bool read_mail();

  void follow_edit();
  void lower_edit();
  std::string lower_pane(Pane pane);
  std::string failure_of(const std::function<void()>& step);
  void attempt_in_pane(Pane pane, void (SessionWorker::*step)(Pane));
  void draw_visible_panes();
  void wait_for_specialised_kernels(Pane pane);
  void examine_picture(void (SessionWorker::*step)());
  void compare_and_measure();
  void tune();
  void run_studies(Pace pace);
  std::shared_ptr<WaitingStudy> next_study(Pace pace, std::span<const std::shared_ptr<const void>> served);

  [[nodiscard]] bool shows_viewed_node(Mode mode) const;
  void ask_for_canvases();
  Canvas borrow_canvas(Pane pane);
  void draw(Pane pane);

  void export_image(const ExportOrder& order);
  void finish_file(Notice notice);

  void publish(const std::function<void(Snapshot&)>& change);
  void enter(WorkPhase phase);
  void give_up_viewed_node(const std::string& error);
  void pause(std::chrono::milliseconds time);
  void sleep_until_interrupted();

  Mailbox& mailbox_;
  std::unique_ptr<Backend> backend_;

  std::shared_ptr<const Edit> edit_;
  EditNumber edit_number_ = 0;
  std::deque<ExportOrder> exports_;
  std::stop_token interruption_, abandonment_;

  Job job_;                   // Of the last edit that could be lowered.
  bool has_picture_ = false;  // Whether the present edit's viewed node runs, as far as is known.
  Progress progress_;
  PerPane<PaneWork> panes_;

  TaskQueue writer_;  // Encoding a large PNG takes seconds, during which the picture should go on following.
};

}  // namespace fuselab
