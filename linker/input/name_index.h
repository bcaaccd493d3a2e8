#pragma once

#include <algorithm>
#include <atomic>
#include <bit>
#include <span>
#include <utility>
#include <vector>

#include "common/resident.h"
#include "linker/input/name.h"

namespace wick::ld {

inline constexpr size_t kCacheLine = 64;

// The CPU reads ahead by itself only within a page, and a mapped file's pages lie apart.
inline constexpr size_t kReadAhead = 2048;

inline void fetch_ahead(const void* address) {
  __builtin_prefetch(address);
  asm volatile("");  // or GCC finds that a function which only prefetches has no effect, and drops its calls
}

// The CPU reads on by itself through a longer one.
inline void fetch_name(std::string_view name) {
  fetch_ahead(name.data());
  fetch_ahead(name.data() + std::min(kCacheLine, name.size()));
  fetch_ahead(name.data() + std::min(2 * kCacheLine, name.size()));
  fetch_ahead(name.data() + name.size());
}

// Finds the number of a record by its name. The caller keeps the records, and gives `name_of(number)`.
//
// A look-up misses the cache three times: in the bucket, in the record and in the name's bytes. A general
// hash map cannot be asked to fetch those ahead for many names at once, and this one can.
//
// Threads may search it while one other inserts, so long as it has room enough not to grow.
class NameIndex {
 public:
  static constexpr uint32_t kNone = UINT32_MAX;
  // Of names to prefetch at once: all that they lead to stays in the nearest caches.
  static constexpr size_t kBatchSize = 128;

  size_t size() const { return size_; }

  template <class NameOf>
  uint32_t find(const HashedName& name, const NameOf& name_of) const {
    return search(name, name_of).second;
  }

  // Returns the name's number, which is `number` if it is new. Then the caller must add that record.
  template <class NameOf>
  uint32_t insert(const HashedName& name, uint32_t number, const NameOf& name_of) {
    reserve(size_ + 1);
    const auto [bucket, found] = search(name, name_of);
    if (found != kNone) return found;
    std::atomic_ref(buckets_[bucket]).store({name.hash, number}, std::memory_order_release);
    ++size_;
    return number;
  }

  void prefetch_bucket(uint32_t hash) const { fetch_ahead(&buckets_[hash & (buckets_.size() - 1)]); }
  // The number that a name with this hash most likely has.
  uint32_t guess(uint32_t hash) const {
    const Bucket bucket = at(hash + (at(hash).hash != hash));
    return bucket.hash == hash ? bucket.number : kNone;
  }

  template <class NameOf>
  void prefetch(std::span<const HashedName> names, const NameOf& name_of) const {
    const auto likely_match = [&](const HashedName& name) -> const HashedName& {
      const uint32_t number = guess(name.hash);
      return number != kNone ? name_of(number) : name;
    };
    for (const HashedName& name : names) prefetch_bucket(name.hash);
    for (const HashedName& name : names) fetch_ahead(&likely_match(name));
    for (const HashedName& name : names) {
      fetch_name(name.text());
      fetch_name({likely_match(name).data, name.size});
    }
  }

  void reserve(size_t size) {
    if (size * 2 > buckets_.size()) *this = with_room_for(size);
  }

  // A copy. `size` is no less than the number of names.
  [[gnu::noinline]] NameIndex with_room_for(size_t size) const {
    std::vector<Bucket> buckets;
    resize_resident(buckets, std::bit_ceil(size * 2));
    for (const Bucket& bucket : buckets_) {
      if (bucket.number == kNone) continue;
      size_t i = bucket.hash;
      while (buckets[i &= buckets.size() - 1].number != kNone) ++i;
      buckets[i] = bucket;
    }
    NameIndex copy;
    copy.buckets_ = std::move(buckets);
    copy.size_ = size_;
    return copy;
  }

 private:
  struct alignas(uint64_t) Bucket {
    uint32_t hash = 0;
    uint32_t number = kNone;
  };

  Bucket at(size_t index) const {
    return std::atomic_ref(buckets_[index & (buckets_.size() - 1)]).load(std::memory_order_acquire);
  }

  // The name's bucket and number, or the empty bucket that it would take.
  template <class NameOf>
  std::pair<size_t, uint32_t> search(const HashedName& name, const NameOf& name_of) const {
    for (size_t i = name.hash;; ++i) {
      const Bucket bucket = at(i);
      if (bucket.number == kNone || (bucket.hash == name.hash && name_of(bucket.number) == name))
        return {i & (buckets_.size() - 1), bucket.number};
    }
  }

  // A power of two, at most half full. It is mutable because std::atomic_ref takes nothing constant.
  mutable std::vector<Bucket> buckets_ = std::vector<Bucket>(16);
  size_t size_ = 0;
};

}  // namespace wick::ld
