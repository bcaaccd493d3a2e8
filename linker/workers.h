#pragma once

#include <atomic>
#include <cstddef>
#include <functional>
#include <thread>

namespace wick::ld {

// Spreads independent jobs over threads. Each job keeps its result under its own index, so nothing that a
// link produces depends on which thread ran what.
class Workers {
 public:
  // `thread` is below count(), and no two jobs that run at once have the same.
  using Job = std::function<void(size_t index, unsigned thread)>;

  // One thread: the caller's.
  Workers() = default;
  // At most `limit` threads, or one for each processor if that is 0, and no more than are `worthwhile`.
  Workers(unsigned limit, size_t worthwhile);

  unsigned count() const { return count_; }

  // Runs the jobs from 0 to `jobs` - 1. If some throw, rethrows the exception of the first of them.
  void run(size_t jobs, const Job& job) const;

 private:
  unsigned count_ = 1;
};

// Fills the time in which a link keeps only one processor busy. It rests while Workers has threads running.
class SpareThread {
 public:
  // `limit` is as for Workers. `step` does a little of the work, and returns false if there was none.
  SpareThread(unsigned limit, std::function<bool()> step) : limit_(limit), step_(std::move(step)) {}

  // Takes steps until there are none left, if the limit allows for a second thread.
  void start();
  // Waits for the present step, and rethrows what a step threw.
  void stop();

 private:
  unsigned limit_;
  std::function<bool()> step_;
  std::exception_ptr failure_;
  std::atomic<bool> is_working_ = false;
  std::jthread thread_;  // last, so that it ends first
};

}  // namespace wick::ld
