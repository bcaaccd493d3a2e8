#include "linker/tables/string_queue.h"

namespace wick::ld {
namespace {

constexpr uint64_t kBytesPerThread = 256 << 10;

}  // namespace

uint32_t StringQueue::add(StringPool& pool, ByteView section) {
  const uint32_t number = pool.add(section);
  const std::lock_guard lock(mutex_);
  waiting_.push_back({&pool, number, section.size()});
  waiting_size_ += section.size();
  return number;
}

bool StringQueue::merge_next() {
  std::unique_lock lock(mutex_);
  if (waiting_.empty()) return false;
  const Job job = waiting_.front();
  waiting_.pop_front();
  waiting_size_ -= job.size;
  lock.unlock();
  job.pool->merge(job.number);
  return true;
}

void StringQueue::start() {
  if (waiting_size_ >= kBytesPerThread) spare_.start();
}

void StringQueue::finish() {
  const Workers workers(threads_, waiting_size_ / kBytesPerThread);
  workers.run(workers.count(), [&](size_t, unsigned) {
    while (merge_next()) continue;
  });
  spare_.stop();
}

}  // namespace wick::ld
