// On a large source a quarter of the time would go to page faults, as growing tables touch fresh memory
// 4 KiB at a time. So malloc keeps what is freed, and what is sure to be needed is faulted in by one call.
// Huge pages would be no gain: where a host takes back a virtual machine's free ones, they double the time.
#include "assembler/main/heap.h"

#include <malloc.h>

#include <algorithm>
#include <cstdlib>

#include "common/bytes.h"
#include "common/resident.h"

namespace wick::as {

void prepare_heap(size_t source_size) {
  constexpr size_t kPage = 4096;
  constexpr size_t kHeapPerSourceByte = 3;
  constexpr size_t kHeapForAnySource = size_t{96} << 10;
  constexpr size_t kLargeHeap = size_t{1} << 20;
  constexpr size_t kMostPrepared = size_t{64} << 20;
  const size_t size = std::min(kHeapForAnySource + source_size * kHeapPerSourceByte, kMostPrepared);
  // A short source may still expand to huge blocks, and those should go back when they are freed.
  constexpr int kLargestKeptBlock = 32 << 20;
  size < kLargeHeap ? mallopt(M_MMAP_THRESHOLD, kLargestKeptBlock) : mallopt(M_MMAP_MAX, 0);
  mallopt(M_TRIM_THRESHOLD, size < kLargeHeap ? 2 * kLargestKeptBlock : -1);
  void* block = std::aligned_alloc(kPage, align_up(size, kPage));
  if (block != nullptr) make_resident(block, size);
  std::free(block);
}

}  // namespace wick::as
