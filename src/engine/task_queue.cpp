#include "engine/task_queue.hpp"

#include <utility>

namespace fuselab {

TaskQueue::TaskQueue() : thread_([this](const std::stop_token& stop) { run(stop); }) {}

void TaskQueue::post(std::function<void()> task) {
  const std::scoped_lock lock(mutex_);
  tasks_.push_back(std::move(task));
  posted_.notify_one();
}

void TaskQueue::run(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (posted_.wait(lock, stop, [&] { return !tasks_.empty(); })) {
    const std::function<void()> task = std::move(tasks_.front());
    tasks_.pop_front();
    lock.unlock();
    task();
    lock.lock();
  }
}

}  // namespace fuselab
