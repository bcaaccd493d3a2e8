#pragma once

#include <map>

#include "linker/layout/layout.h"
#include "linker/tables/string_queue.h"
#include "linker/tables/tables.h"

namespace wick::ld {

// Where the strings of one merged section went, for a table that names them by the thousand.
class StringStarts {
 public:
  // Null unless a string starts at the offset, and its address has 31 bits.
  const uint32_t* find(uint64_t offset) const {
    if (offset / kGranule >= granules_.size()) return nullptr;
    const Granule granule = granules_[offset / kGranule];
    const uint32_t from_here = granule.starts >> offset % kGranule;
    return (from_here & 1) != 0 ? &addresses_[granule.end - std::popcount(from_here)] : nullptr;
  }

 private:
  friend class MergedStrings;
  static constexpr uint32_t kGranule = 32;

  struct Granule {
    uint32_t starts = 0;  // a bit for each byte
    uint32_t end = 0;     // of its strings in addresses_
  };

  std::vector<Granule> granules_;
  std::vector<uint32_t> addresses_;
};

// Equal strings and constants of mergeable sections, stored once.
class MergedStrings {
 public:
  explicit MergedStrings(const Options& options);

  // Starts on those sections of the new objects that are sure to be kept: their debugging strings.
  void begin(const Objects& objects);
  // Moves the contents of every kept mergeable section to a pool, which it adds to the tables.
  void finish(Objects& objects, Tables& tables);

  // Notes in each merged section's placement where to look.
  void place(Layout& layout, ObjectId tables);

  // Of a byte of a merged section. An offset outside the section counts from its last string.
  uint64_t address_of(const Placement& placement, uint64_t offset) const;
  // Returns false, and leaves `starts` alone, if that would take longer than so many calls of address_of().
  bool list_starts(const Placement& placement, size_t look_ups, StringStarts& starts) const;

 private:
  // The output section, flags, size of an entry and alignment.
  using PoolKey = std::tuple<std::string_view, uint32_t, uint32_t, uint32_t>;

  struct Pool {
    Tables::Header header;
    std::shared_ptr<StringPool> strings;
    std::vector<TableId> chunks;
    std::vector<uint64_t> chunk_addresses;
  };

  struct Source {
    ObjectId object;
    uint32_t section;
    uint32_t pool;
    uint32_t number;  // in the pool
  };

  bool is_sure(const InputSection& section) const;
  void add(const Objects& objects, ObjectId id, uint32_t index);

  const Options& options_;
  std::vector<Pool> pools_;
  std::map<PoolKey, uint32_t> pool_numbers_;
  std::vector<Source> sources_;
  size_t objects_begun_ = 0;
  std::unique_ptr<StringQueue> queue_;  // last, so that its thread ends first
};

}  // namespace wick::ld
