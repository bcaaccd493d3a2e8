#pragma once

#include "linker/tables/string_pool.h"
#include "linker/workers.h"

namespace wick::ld {

// Sections that wait to be merged. A spare thread may start on them while the link goes on.
class StringQueue {
 public:
  // `threads` is as for Workers.
  explicit StringQueue(unsigned threads)
      : threads_(threads), spare_(threads, [this] { return merge_next(); }) {}

  // Returns the section's number in the pool. The pool and the bytes must outlive the queue.
  uint32_t add(StringPool& pool, ByteView section);
  // Sets the spare thread going, if there is enough to do. It stops when nothing waits.
  void start();
  // Merges all that is left, on every thread.
  void finish();

 private:
  struct Job {
    StringPool* pool;
    uint32_t number;
    size_t size;
  };

  // Returns false if nothing waits.
  bool merge_next();

  unsigned threads_;
  std::mutex mutex_;
  std::deque<Job> waiting_;
  std::atomic<uint64_t> waiting_size_ = 0;
  SpareThread spare_;  // last, so that it ends first
};

}  // namespace wick::ld
