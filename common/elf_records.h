// ELF's records in both classes. In memory wick uses the 64-bit form; these functions
// convert to and from the form that a target stores.
#pragma once

#include <elf.h>

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "common/bytes.h"
#include "common/target.h"

namespace wick::elf {

using Header = Elf64_Ehdr;
using SectionHeader = Elf64_Shdr;
using ProgramHeader = Elf64_Phdr;
using CompressionHeader = Elf64_Chdr;

// An object may have more sections than 16 bits can number. So in memory a symbol's index has 32, and the
// special values lie at the top of those.
constexpr uint32_t widen_index(uint16_t index) { return index < SHN_LORESERVE ? index : index | 0xffff0000; }
inline constexpr uint32_t kFirstSpecial = widen_index(SHN_LORESERVE);
inline constexpr uint32_t kAbsolute = widen_index(SHN_ABS);
inline constexpr uint32_t kCommon = widen_index(SHN_COMMON);

struct Symbol {
  uint32_t st_name;
  uint8_t st_info;
  uint8_t st_other;
  uint32_t st_shndx;
  uint64_t st_value;
  uint64_t st_size;
};

struct Relocation {
  uint64_t offset;
  uint32_t type;
  uint32_t symbol;
  int64_t addend;  // for REL, zero: the addend lies in the section's bytes
};

template <class Record>
struct Narrow;
template <>
struct Narrow<Header> {
  using Type = Elf32_Ehdr;
};
template <>
struct Narrow<SectionHeader> {
  using Type = Elf32_Shdr;
};
template <>
struct Narrow<ProgramHeader> {
  using Type = Elf32_Phdr;
};
template <>
struct Narrow<CompressionHeader> {
  using Type = Elf32_Chdr;
};

// Copies a record member by member, in either direction between the classes.
template <class To, class From>
To convert(const From& from) {
  To to = {};
  if constexpr (requires { from.st_name; }) {
    to.st_name = from.st_name, to.st_info = from.st_info, to.st_other = from.st_other;
    to.st_shndx = from.st_shndx, to.st_value = from.st_value, to.st_size = from.st_size;
  } else if constexpr (requires { from.sh_name; }) {
    to.sh_name = from.sh_name, to.sh_type = from.sh_type, to.sh_flags = from.sh_flags;
    to.sh_addr = from.sh_addr, to.sh_offset = from.sh_offset, to.sh_size = from.sh_size;
    to.sh_link = from.sh_link, to.sh_info = from.sh_info, to.sh_addralign = from.sh_addralign;
    to.sh_entsize = from.sh_entsize;
  } else if constexpr (requires { from.p_type; }) {
    to.p_type = from.p_type, to.p_flags = from.p_flags, to.p_offset = from.p_offset;
    to.p_vaddr = from.p_vaddr, to.p_paddr = from.p_paddr, to.p_filesz = from.p_filesz;
    to.p_memsz = from.p_memsz, to.p_align = from.p_align;
  } else if constexpr (requires { from.ch_type; }) {
    to.ch_type = from.ch_type, to.ch_size = from.ch_size, to.ch_addralign = from.ch_addralign;
  } else {
    std::memcpy(to.e_ident, from.e_ident, EI_NIDENT);
    to.e_type = from.e_type, to.e_machine = from.e_machine, to.e_version = from.e_version;
    to.e_entry = from.e_entry, to.e_phoff = from.e_phoff, to.e_shoff = from.e_shoff;
    to.e_flags = from.e_flags, to.e_ehsize = from.e_ehsize, to.e_phentsize = from.e_phentsize;
    to.e_phnum = from.e_phnum, to.e_shentsize = from.e_shentsize, to.e_shnum = from.e_shnum;
    to.e_shstrndx = from.e_shstrndx;
  }
  return to;
}

template <class Record>
constexpr size_t record_size(const Target& target) {
  return target.is_64_bit() ? sizeof(Record) : sizeof(typename Narrow<Record>::Type);
}

template <class Record>
inline Record load_record(const Target& target, const uint8_t* from) {
  if (target.is_64_bit()) return load<Record>(from);
  return convert<Record>(load<typename Narrow<Record>::Type>(from));
}

// Returns the address after the record.
template <class Record>
inline uint8_t* store_record(const Target& target, uint8_t* to, const Record& record) {
  if (target.is_64_bit()) {
    store(to, record);
  } else {
    store(to, convert<typename Narrow<Record>::Type>(record));
  }
  return to + record_size<Record>(target);
}

template <>
constexpr size_t record_size<Symbol>(const Target& target) {
  return target.is_64_bit() ? sizeof(Elf64_Sym) : sizeof(Elf32_Sym);
}

// Member by member, or the compiler sends the whole record through the stack.
template <class Stored>
inline Symbol load_symbol(const uint8_t* from) {
  using Address = decltype(Stored::st_value);
  return {load<uint32_t>(from),
          from[offsetof(Stored, st_info)],
          from[offsetof(Stored, st_other)],
          widen_index(load<uint16_t>(from + offsetof(Stored, st_shndx))),
          load<Address>(from + offsetof(Stored, st_value)),
          load<Address>(from + offsetof(Stored, st_size))};
}

template <>
[[gnu::always_inline]] inline Symbol load_record(const Target& target, const uint8_t* from) {
  return target.is_64_bit() ? load_symbol<Elf64_Sym>(from) : load_symbol<Elf32_Sym>(from);
}

template <>
inline uint8_t* store_record(const Target& target, uint8_t* to, const Symbol& record) {
  target.is_64_bit() ? store(to, convert<Elf64_Sym>(record)) : store(to, convert<Elf32_Sym>(record));
  return to + record_size<Symbol>(target);
}

// Each target's psABI pairs one class with one of REL and RELA.
template <>
constexpr size_t record_size<Relocation>(const Target& target) {
  return target.uses_rela ? sizeof(Elf64_Rela) : sizeof(Elf32_Rel);
}

template <>
inline Relocation load_record(const Target& target, const uint8_t* from) {
  if (target.uses_rela) return load<Relocation>(from);
  const auto rel = load<Elf32_Rel>(from);
  return {rel.r_offset, ELF32_R_TYPE(rel.r_info), ELF32_R_SYM(rel.r_info), 0};
}

template <>
inline uint8_t* store_record(const Target& target, uint8_t* to, const Relocation& record) {
  if (target.uses_rela) {
    store(to, record);
  } else {
    store(to, Elf32_Rel{static_cast<uint32_t>(record.offset), ELF32_R_INFO(record.symbol, record.type)});
  }
  return to + record_size<Relocation>(target);
}

// A header with everything filled in but the entry and the tables' places and counts.
Header make_header(const Target& target, uint16_t type);

class StringTable {
 public:
  // Returns the string's offset.
  uint32_t add(std::string_view text);
  ByteView bytes() const { return bytes_; }

 private:
  Bytes bytes_ = {0};
};

}  // namespace wick::elf
