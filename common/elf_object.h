#pragma once

#include <string>
#include <vector>

#include "common/elf_records.h"

namespace wick::elf {

// An object, or an image that only describes a program, ready to be written.
struct Object {
  struct Section {
    std::string name;
    uint32_t type = SHT_PROGBITS;
    uint64_t flags = 0;
    uint64_t alignment = 1;
    Bytes bytes;
    uint64_t reserved_size = 0;  // the size of an SHT_NOBITS section
    std::vector<Relocation> relocations;
    uint64_t entry_size = 0;
    uint64_t address = 0;
    uint32_t link = 0;
    uint32_t info = 0;
  };

  // sections[i] has the ELF index i + 1.
  uint32_t symbol_table_index() const { return sections.size() + 1; }
  // The relocation sections follow each other as their sections do.
  uint32_t first_relocation_index() const { return sections.size() + 3; }

  const Target* target = nullptr;
  std::vector<Section> sections;
  std::vector<Symbol> symbols = {Symbol{}};  // local symbols first
  StringTable symbol_names;
  uint8_t os_abi = ELFOSABI_SYSV;
  uint16_t type = ET_REL;
};

Bytes write_object(const Object& object);

}  // namespace wick::elf
