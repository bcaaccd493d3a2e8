#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/elf_records.h"
#include "common/input_file.h"

namespace wick::elf {

// An array of records as the file stores them. The caller checks an index against size().
template <class Record>
class Table {
 public:
  Table() = default;
  // `long_indexes` has a word for each symbol, and holds the section indexes that do not fit in the records.
  Table(const Target& target, ByteView bytes, const uint8_t* long_indexes = nullptr)
      : target_(&target),
        data_(bytes.data()),
        size_(bytes.size() / record_size<Record>(target)),
        long_indexes_(long_indexes) {}

  size_t size() const { return size_; }
  [[gnu::always_inline]] Record operator[](size_t index) const {
    auto record = load_record<Record>(*target_, data_ + index * record_size<Record>(*target_));
    if constexpr (std::is_same_v<Record, Symbol>) {
      if (record.st_shndx == widen_index(SHN_XINDEX) && long_indexes_ != nullptr) [[unlikely]]
        record.st_shndx = load<uint32_t>(long_indexes_ + index * sizeof(uint32_t));
    }
    return record;
  }

 private:
  const Target* target_ = nullptr;
  const uint8_t* data_ = nullptr;
  size_t size_ = 0;
  const uint8_t* long_indexes_ = nullptr;
};

bool is_elf(ByteView bytes);
bool is_archive(ByteView bytes);

// A checked view of an ELF object or image. Whatever points outside the file throws Error, naming it.
class File {
 public:
  // Every little-endian file has the same records. With `any`, one for a machine that wick does not know has
  // the x86 of its class as its target, and only its relocation types mean nothing.
  enum class Machines : uint8_t { supported, any };

  explicit File(InputFile input, Machines machines = Machines::supported);

  const std::string& name() const { return input_.name(); }
  ByteView bytes() const { return input_.bytes(); }
  const Target& target() const { return *target_; }
  const Header& header() const { return header_; }
  const std::vector<SectionHeader>& sections() const { return sections_; }
  const std::vector<ProgramHeader>& segments() const { return segments_; }

  ByteView slice(uint64_t offset, uint64_t size) const;
  const SectionHeader& section(uint64_t index) const;
  // Empty for a section that takes no file space.
  ByteView contents(const SectionHeader& section) const;
  std::string_view section_name(const SectionHeader& section) const;
  const SectionHeader* find_section(std::string_view name) const;

  // From .symtab; empty in a stripped file.
  const Table<Symbol>& symbols() const { return symbols_; }
  std::string_view symbol_name(const Symbol& symbol) const {
    return string_at(symbol_names_, symbol.st_name);
  }
  ByteView symbol_names() const { return symbol_names_; }
  // Local symbols come before this index, and all others from it on.
  uint32_t first_global() const { return first_global_; }
  Table<Relocation> relocations(const SectionHeader& section) const;

  [[noreturn]] void fail_as_damaged(std::string_view cause) const;

 private:
  template <class Record>
  std::vector<Record> read_headers(uint64_t offset, uint64_t count, uint64_t entry_size) const;
  void read_sections();
  void read_symbols();
  ByteView string_table(uint64_t index) const;
  std::string_view string_at(ByteView table, uint32_t offset) const {
    if (offset >= table.size()) fail_as_damaged("a name lies outside its string table");
    return reinterpret_cast<const char*>(table.data() + offset);
  }

  InputFile input_;
  const Target* target_ = nullptr;
  Header header_ = {};
  std::vector<SectionHeader> sections_;
  std::vector<ProgramHeader> segments_;
  ByteView section_names_;
  Table<Symbol> symbols_;
  ByteView symbol_names_;
  uint32_t first_global_ = 0;
};

}  // namespace wick::elf
