// A thread that runs tasks one after another.
#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>

namespace fuselab {

// Its destructor waits for every task that was posted, so that no file is left unwritten.
class TaskQueue {
 public:
  TaskQueue();

  // The task must not throw.
  void post(std::function<void()> task);

 private:
  void run(const std::stop_token& stop);

  std::mutex mutex_;
  std::condition_variable_any posted_;
  std::deque<std::function<void()>> tasks_;
  std::jthread thread_;  // Last, so that it ends first.
};

}  // namespace fuselab
