#pragma once

#include <deque>
#include <memory>
#include <mutex>

#include "common/bytes.h"
#include "linker/input/name_index.h"

namespace wick::ld {

// Keeps one copy of each string or constant of some sections.
//
// Any number of threads may merge sections at once. Most strings are repeats, and those are found with no
// lock. The rest are added by one thread at a time, in the order of the sections, so the result does not
// depend on the threads.
class StringPool {
 public:
  // The pool is cut into chunks that can be written apart. A place is a chunk's number and an offset in it.
  static constexpr uint32_t kOffsetBits = 18;
  static constexpr uint32_t kOffsetMask = (1 << kOffsetBits) - 1;

  struct Form {
    uint32_t entry_size;
    uint32_t alignment;
    bool has_strings;
  };

  // One string of a section.
  struct Fragment {
    uint32_t start;
    uint32_t place;
  };

  explicit StringPool(Form form) : form_(form) {}

  // Returns the section's number. Its last string must have an end.
  uint32_t add(ByteView section);
  void merge(uint32_t number);

  // These hold once every section is merged.
  std::span<const Fragment> fragments(uint32_t section) const { return sections_[section].fragments; }
  size_t chunk_count() const { return chunks_.size(); }
  uint64_t chunk_size(size_t chunk) const { return chunks_[chunk].size; }
  void write_chunk(size_t chunk, uint8_t* to) const;

 private:
  struct Section {
    std::string_view text_at(size_t fragment) const;
    void split(Form form);
    void order_by_length();
    void hash();

    ByteView bytes;
    std::vector<Fragment> fragments;  // until its place is known, each has its hash there
    std::vector<uint32_t> unplaced;
    bool is_searched = false;
  };

  // It is replaced when full, and never moves, so a search may go on in the old one.
  struct Table {
    NameIndex index;  // gives places
    std::vector<std::string_view> chunks;
    size_t room = 0;  // for strings
  };

  struct Chunk {
    Bytes bytes;
    uint64_t size = 0;  // what is used of them, with the last string's padding
  };

  template <class Visit>
  static void for_each_unplaced(const Section& section, const Table& table, const Visit& visit);
  static void place_known(Section& section, const Table& table);
  void make_room(size_t count);
  uint32_t store(std::string_view text);
  void place_new(Section& section);

  Form form_;
  std::vector<Chunk> chunks_;
  std::mutex mutex_;  // for what follows, and is_searched
  std::deque<Section> sections_;
  std::shared_ptr<Table> table_ = std::make_shared<Table>();
  size_t placed_count_ = 0;  // of sections
  bool is_placing_ = false;
};

}  // namespace wick::ld
