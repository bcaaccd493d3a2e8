#include "linker/tables/string_pool.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include <algorithm>
#include <array>
#include <numeric>

#include "common/error.h"

namespace wick::ld {
namespace {

// How many strings ahead of a look-up to fetch the bytes that it will compare.
constexpr size_t kLead = 8;
constexpr size_t kLeastToSort = 16 << 10;
constexpr size_t kMostChunks = UINT32_MAX >> StringPool::kOffsetBits;

// The length of the string at the start of `bytes`, with its end.
size_t string_size(ByteView bytes, uint32_t entry_size) {
  if (entry_size == 1) return std::strlen(text_of(bytes).data()) + 1;
  size_t size = 0;
  while (std::ranges::any_of(bytes.subspan(size, entry_size), [](uint8_t byte) { return byte != 0; }))
    size += entry_size;
  return size + entry_size;
}

#ifdef __SSE2__
// Adds the offset after each zero. Unlike strlen(), it seldom branches on a length, so it runs at the speed
// of memory: each line writes a few offsets, and counts those that are real.
void split_whole_lines(ByteView bytes, std::vector<StringPool::Fragment>& found) {
  constexpr size_t kUsualMost = 3, kSpare = 1024;
  size_t count = found.size();
  for (uint32_t line = 0; line + kCacheLine <= bytes.size(); line += kCacheLine) {
    if (found.size() < count + kCacheLine + kUsualMost) found.resize(count + kSpare);
    fetch_ahead(bytes.data() + line + kReadAhead);
    uint64_t zeros = 0;
#pragma GCC unroll 4
    for (size_t i = 0; i < kCacheLine; i += sizeof(__m128i)) {
      const __m128i some = _mm_loadu_si128(reinterpret_cast<const __m128i*>(&bytes[line + i]));
      zeros |= static_cast<uint64_t>(_mm_movemask_epi8(_mm_cmpeq_epi8(some, _mm_setzero_si128()))) << i;
    }
    do {
#pragma GCC unroll 4
      for (size_t i = 0; i < kUsualMost; ++i) {
        found[count].start = line + std::countr_zero(zeros | uint64_t{1} << 63) + 1;
        count += zeros != 0;
        zeros &= zeros - 1;
      }
    } while (zeros != 0);
  }
  found.resize(count);
}
#endif

// What lies at a place. A string's end is part of it and constants have one size, so none is another's start.
struct Held {
  bool operator==(const HashedName& name) const { return rest.starts_with(name.text()); }

  std::string_view rest;
};

}  // namespace

std::string_view StringPool::Section::text_at(size_t fragment) const {
  const uint32_t start = fragments[fragment].start;
  const size_t end = fragment + 1 < fragments.size() ? fragments[fragment + 1].start : bytes.size();
  return {text_of(bytes).data() + start, end - start};
}

uint32_t StringPool::add(ByteView section) {
  const std::lock_guard lock(mutex_);
  sections_.push_back({section});
  return sections_.size() - 1;
}

void StringPool::Section::split(Form form) {
  thread_local std::vector<Fragment> found;
  found.assign(1, {});
#ifdef __SSE2__
  if (form.has_strings && form.entry_size == 1) split_whole_lines(bytes, found);
#endif
  for (uint32_t start = found.back().start; start < bytes.size(); found.push_back({start}))
    start += form.has_strings ? string_size(bytes.subspan(start), form.entry_size) : form.entry_size;
  found.pop_back();
  reserve_resident(fragments, found.size());
  fragments = found;
}

// Hashing and comparing branch on the length. Among strings of like length, the CPU foresees those branches.
void StringPool::Section::order_by_length() {
  constexpr size_t kStep = 8, kLongest = 256;
  unplaced.resize(fragments.size());
  if (bytes.size() < kLeastToSort) return std::iota(unplaced.begin(), unplaced.end(), 0);
  const auto rank_of = [&](size_t i) { return std::min(text_at(i).size() - 1, kLongest) / kStep; };
  std::array<uint32_t, kLongest / kStep + 1> starts = {};
  for (size_t i = 0; i < fragments.size(); ++i) ++starts[rank_of(i)];
  std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), 0);
  for (size_t i = 0; i < fragments.size(); ++i) unplaced[starts[rank_of(i)]++] = i;
}

void StringPool::Section::hash() {
  for (size_t i = 0; i < unplaced.size(); ++i) {
    if (i + 2 * kLead < unplaced.size()) fetch_name(text_at(unplaced[i + 2 * kLead]));
    fragments[unplaced[i]].place = HashedName(text_at(unplaced[i])).hash;
  }
}

// Calls visit(fragment, name, name_of), with what the look-up will read already in the cache.
template <class Visit>
void StringPool::for_each_unplaced(const Section& section, const Table& table, const Visit& visit) {
  const auto name_of = [chunks = table.chunks.data()](uint32_t place) {
    return Held{chunks[place >> kOffsetBits].substr(place & kOffsetMask)};
  };
  const std::span<const uint32_t> unplaced = section.unplaced;
  const auto hash_at = [&](size_t i) { return section.fragments[unplaced[i]].place; };
  for (size_t i = 0; i < unplaced.size(); ++i) {
    if (i + 2 * kLead < unplaced.size()) {
      table.index.prefetch_bucket(hash_at(i + 2 * kLead));
      const std::string_view next = section.text_at(unplaced[i + kLead]);
      fetch_name(next);
      if (const uint32_t place = table.index.guess(hash_at(i + kLead)); place != NameIndex::kNone)
        fetch_name({name_of(place).rest.data(), next.size()});
    }
    const std::string_view text = section.text_at(unplaced[i]);
    HashedName name;
    name.data = text.data();
    name.size = text.size();
    name.hash = hash_at(i);
    visit(unplaced[i], name, name_of);
  }
}

void StringPool::place_known(Section& section, const Table& table) {
  std::vector<uint32_t> unplaced;
  for_each_unplaced(section, table, [&](uint32_t fragment, const HashedName& name, const auto& name_of) {
    const uint32_t place = table.index.find(name, name_of);
    if (place == NameIndex::kNone) return unplaced.push_back(fragment);
    section.fragments[fragment].place = place;
  });
  section.unplaced = std::move(unplaced);
}

void StringPool::make_room(size_t count) {
  const Table& old = *table_;
  if (old.index.size() + count <= old.room) return;
  const size_t room = std::bit_ceil(old.index.size() + count);
  auto table = std::make_shared<Table>(Table{old.index.with_room_for(room), old.chunks, room});
  table->chunks.resize(std::min(room, kMostChunks));
  const std::lock_guard lock(mutex_);
  table_ = std::move(table);
}

// Returns its place.
uint32_t StringPool::store(std::string_view text) {
  constexpr size_t kFirstChunkSize = 4096, kDoublings = 6;
  static_assert(kFirstChunkSize << kDoublings == 1 << kOffsetBits);
  if (chunks_.empty() || chunks_.back().size + text.size() > table_->chunks[chunks_.size() - 1].size()) {
    if (chunks_.size() == kMostChunks) throw Error("the merged strings would be too large");
    const size_t room = std::max(text.size(), kFirstChunkSize << std::min(chunks_.size(), kDoublings));
    resize_resident(chunks_.emplace_back().bytes, room);
    table_->chunks[chunks_.size() - 1] = text_of(chunks_.back().bytes);
  }
  Chunk& chunk = chunks_.back();
  const uint64_t offset = std::exchange(chunk.size, align_up(chunk.size + text.size(), form_.alignment));
  std::memcpy(&chunk.bytes[offset], text.data(), text.size());
  return (chunks_.size() - 1) << kOffsetBits | offset;
}

void StringPool::place_new(Section& section) {
  make_room(section.unplaced.size());
  NameIndex& index = table_->index;
  for_each_unplaced(section, *table_, [&](uint32_t fragment, const HashedName& name, const auto& name_of) {
    // The bytes are there before the index leads other threads to them.
    const uint32_t place = index.find(name, name_of);
    section.fragments[fragment].place =
        place != NameIndex::kNone ? place : index.insert(name, store(name.text()), name_of);
  });
  section.unplaced = std::vector<uint32_t>();
}

void StringPool::merge(uint32_t number) {
  std::unique_lock lock(mutex_);
  Section& section = sections_[number];
  const std::shared_ptr<const Table> table = table_;
  lock.unlock();
  section.split(form_);
  section.order_by_length();
  section.hash();
  place_known(section, *table);

  lock.lock();
  section.is_searched = true;
  if (std::exchange(is_placing_, true)) return;  // that thread will come to this section
  for (; placed_count_ < sections_.size() && sections_[placed_count_].is_searched; ++placed_count_) {
    Section& next = sections_[placed_count_];
    lock.unlock();
    place_new(next);
    lock.lock();
  }
  is_placing_ = false;
}

void StringPool::write_chunk(size_t chunk, uint8_t* to) const {
  const auto& [bytes, size] = chunks_[chunk];
  std::fill(std::copy_n(bytes.begin(), std::min<uint64_t>(bytes.size(), size), to), to + size, 0);
}

}  // namespace wick::ld
