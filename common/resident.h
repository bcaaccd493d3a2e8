// One system call brings in many fresh pages at half the cost of their faults.
#pragma once

#include <sys/mman.h>

#include <cstdint>
#include <vector>

namespace wick {

inline void make_resident(void* start, size_t size) {
  constexpr size_t kPage = 4096, kLeastWorthwhile = 8 * kPage;
  if (size < kLeastWorthwhile) return;
  const size_t before = reinterpret_cast<uintptr_t>(start) % kPage;
  madvise(static_cast<char*>(start) - before, before + size, MADV_POPULATE_WRITE);
}

// These two are for an empty vector.
template <class T>
void reserve_resident(std::vector<T>& items, size_t count) {
  items.reserve(count);
  make_resident(items.data(), count * sizeof(T));
}

template <class T>
void resize_resident(std::vector<T>& items, size_t count) {
  reserve_resident(items, count);
  items.resize(count);
}

}  // namespace wick
