// Turns Ctrl-C, or a request to end, into a stop request, so that a command can tidy up first.
#pragma once

#include <array>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <csignal>
#include <mutex>
#include <stop_token>
#include <thread>

namespace fuselab::cli {

// A second signal ends the program at once.
class Interruption {
 public:
  Interruption() {
    for (size_t i = 0; i < signals.size(); ++i) {
      struct sigaction action{};
      action.sa_handler = [](int signal) { caught = signal; };
      action.sa_flags = SA_RESETHAND | SA_RESTART;
      ::sigaction(signals[i], nullptr, &before_[i]);
      if (before_[i].sa_handler != SIG_IGN) ::sigaction(signals[i], &action, nullptr);  // As under nohup.
    }
  }

  // The signal then takes its course, which tells a shell to end its loop too.
  ~Interruption() {
    for (size_t i = 0; i < signals.size(); ++i) ::sigaction(signals[i], &before_[i], nullptr);
    if (const int signal = caught.exchange(0); signal != 0) std::raise(signal);
  }

  Interruption(const Interruption&) = delete;
  Interruption& operator=(const Interruption&) = delete;

  [[nodiscard]] std::stop_token token() const { return source_.get_token(); }

 private:
  // A signal handler may take no lock, so a thread passes the news on.
  void watch(const std::stop_token& ended) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any timer;
    while (caught == 0 && !ended.stop_requested())
      timer.wait_for(lock, ended, std::chrono::milliseconds(20), [] { return false; });
    source_.request_stop();
  }

  static constexpr std::array signals{SIGINT, SIGTERM, SIGHUP};
  static inline std::atomic<int> caught = 0;

  std::array<struct sigaction, signals.size()> before_{};
  std::stop_source source_;
  std::jthread watcher_{[this](const std::stop_token& ended) { watch(ended); }};
};

}  // namespace fuselab::cli
