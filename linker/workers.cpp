#include "linker/workers.h"

#include <pthread.h>
#include <sched.h>

#include <algorithm>
#include <exception>
#include <mutex>
#include <utility>
#include <vector>

namespace wick::ld {

namespace {

std::atomic<unsigned> runs_in_progress = 0;

// Linux often queues a new thread behind its busy parent, and balances the load only after a link is over.
// Barring the parent's processor for an instant moves the thread at once, and leaves it free to move again.
void move_away(std::jthread& thread) {
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof(allowed), &allowed) != 0) return;
  cpu_set_t others = allowed;
  CPU_CLR(sched_getcpu(), &others);
  pthread_setaffinity_np(thread.native_handle(), sizeof(others), &others);
  pthread_setaffinity_np(thread.native_handle(), sizeof(allowed), &allowed);
}

}  // namespace

Workers::Workers(unsigned limit, size_t worthwhile) {
  if (worthwhile < 2) return;
  if (limit == 0) limit = std::thread::hardware_concurrency();
  count_ = std::clamp<size_t>(limit, 1, worthwhile);
}

void Workers::run(size_t jobs, const Job& job) const {
  std::atomic<size_t> next = 0;
  std::mutex mutex;
  size_t failed_job = jobs;
  std::exception_ptr failure;
  const auto work = [&](unsigned thread) {
    for (size_t index = next++; index < jobs; index = next++) {
      try {
        job(index, thread);
      } catch (...) {
        next = jobs;  // every earlier job has already been taken
        const std::lock_guard lock(mutex);
        if (index < failed_job) failed_job = index, failure = std::current_exception();
      }
    }
  };

  const size_t count = std::min<size_t>(count_, jobs);
  std::vector<std::jthread> threads;
  if (count > 1) ++runs_in_progress;
  try {
    while (threads.size() + 1 < count) {
      threads.emplace_back(work, threads.size() + 1);
      move_away(threads.back());
    }
  } catch (const std::exception&) {
    // Under a limit on processes or memory, the threads that did start do all the work.
  }
  work(0);
  threads.clear();
  if (count > 1 && --runs_in_progress == 0) runs_in_progress.notify_all();
  if (failure) std::rethrow_exception(failure);
}

void SpareThread::start() {
  if (is_working_ || Workers(limit_, 2).count() < 2) return;
  stop();
  const auto work = [this](const std::stop_token& token) {
    try {
      do {
        while (const unsigned runs = runs_in_progress) runs_in_progress.wait(runs);
      } while (!token.stop_requested() && step_());
    } catch (...) {
      failure_ = std::current_exception();
    }
    is_working_ = false;
  };
  try {
    is_working_ = true;
    thread_ = std::jthread(work);
    move_away(thread_);
  } catch (const std::exception&) {
    // As in Workers::run(), the work is left to the threads that there are.
  }
}

void SpareThread::stop() {
  thread_ = {};
  if (failure_) std::rethrow_exception(std::exchange(failure_, {}));
}

}  // namespace wick::ld
