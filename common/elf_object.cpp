#include "common/elf_object.h"

#include <algorithm>
#include <utility>

namespace wick::elf {
namespace {

// Section headers, each given its file offset as it is added.
struct Headers {
  std::vector<SectionHeader> list = {SectionHeader{}};
  StringTable names;
  uint64_t file_size = 0;

  void add(SectionHeader header) {
    // The linker aligns a section in memory; in the object, more than this would be mere padding.
    header.sh_offset = align_up(file_size, std::min<uint64_t>(header.sh_addralign, 16));
    if (header.sh_type != SHT_NOBITS) file_size = header.sh_offset + header.sh_size;
    list.push_back(header);
  }

  template <class Record>
  void add_table(const Target& target, std::string_view name, size_t count, SectionHeader header) {
    header.sh_name = names.add(name);
    header.sh_entsize = record_size<Record>(target);
    header.sh_size = count * header.sh_entsize;
    header.sh_addralign = target.address_size;
    add(header);
  }

  void add_strings(std::string_view name, const StringTable& strings) {
    const uint32_t name_offset = names.add(name);
    add({.sh_name = name_offset,
         .sh_type = SHT_STRTAB,
         .sh_size = strings.bytes().size(),
         .sh_addralign = 1});
  }
};

bool needs_long_indexes(const Object& object) { return object.sections.size() >= SHN_LORESERVE; }

Headers lay_out(const Object& object) {
  const Target& target = *object.target;
  Headers headers{.file_size = record_size<Header>(target)};
  for (const Object::Section& section : object.sections) {
    headers.add({.sh_name = headers.names.add(section.name),
                 .sh_type = section.type,
                 .sh_flags = section.flags,
                 .sh_addr = section.address,
                 .sh_size = section.type == SHT_NOBITS ? section.reserved_size : section.bytes.size(),
                 .sh_link = section.link,
                 .sh_info = section.info,
                 .sh_addralign = section.alignment,
                 .sh_entsize = section.entry_size});
  }

  const auto symbol_table = object.symbol_table_index();
  const auto first_global = std::ranges::partition_point(
      object.symbols, [](const Symbol& symbol) { return ELF64_ST_BIND(symbol.st_info) == STB_LOCAL; });
  headers.add_table<Symbol>(target, ".symtab", object.symbols.size(),
                            {.sh_type = SHT_SYMTAB,
                             .sh_link = symbol_table + 1,
                             .sh_info = static_cast<uint32_t>(first_global - object.symbols.begin())});
  headers.add_strings(".strtab", object.symbol_names);

  for (uint32_t i = 0; i < object.sections.size(); ++i) {
    const Object::Section& section = object.sections[i];
    if (section.relocations.empty()) continue;
    headers.add_table<Relocation>(target, (target.uses_rela ? ".rela" : ".rel") + section.name,
                                  section.relocations.size(),
                                  {.sh_type = static_cast<uint32_t>(target.uses_rela ? SHT_RELA : SHT_REL),
                                   .sh_flags = SHF_INFO_LINK | (section.flags & SHF_GROUP),
                                   .sh_link = symbol_table,
                                   .sh_info = i + 1});
  }
  if (needs_long_indexes(object)) {
    headers.add({.sh_name = headers.names.add(".symtab_shndx"),
                 .sh_type = SHT_SYMTAB_SHNDX,
                 .sh_size = object.symbols.size() * sizeof(uint32_t),
                 .sh_link = symbol_table,
                 .sh_addralign = sizeof(uint32_t),
                 .sh_entsize = sizeof(uint32_t)});
  }
  headers.add_strings(".shstrtab", headers.names);
  return headers;
}

template <class Record>
void store_records(const Target& target, uint8_t* to, const std::vector<Record>& records) {
  for (const Record& record : records) to = store_record(target, to, record);
}

// An index that has more than 16 bits goes in `long_indexes`, if the object has that table.
void store_symbols(const Object& object, uint8_t* to, uint8_t* long_indexes) {
  for (size_t i = 0; i < object.symbols.size(); ++i) {
    Symbol symbol = object.symbols[i];
    if (long_indexes != nullptr && symbol.st_shndx >= SHN_LORESERVE && symbol.st_shndx < kFirstSpecial)
      store(long_indexes + i * sizeof(uint32_t), std::exchange(symbol.st_shndx, SHN_XINDEX));
    to = store_record(*object.target, to, symbol);
  }
}

}  // namespace

Bytes write_object(const Object& object) {
  const Target& target = *object.target;
  Headers headers = lay_out(object);
  Header header = make_header(target, object.type);
  header.e_ident[EI_OSABI] = object.os_abi;
  header.e_shoff = align_up(headers.file_size, target.address_size);
  const size_t count = headers.list.size();
  header.e_shnum = count < SHN_LORESERVE ? count : 0;
  header.e_shstrndx = count - 1 < SHN_LORESERVE ? count - 1 : SHN_XINDEX;
  if (header.e_shnum == 0) headers.list.front().sh_size = count;
  if (header.e_shstrndx == SHN_XINDEX) headers.list.front().sh_link = count - 1;

  Bytes file(header.e_shoff + headers.list.size() * header.e_shentsize);
  size_t index = 0;
  const auto next_section = [&] { return file.data() + headers.list[++index].sh_offset; };
  store_record(target, file.data(), header);
  for (const Object::Section& section : object.sections) std::ranges::copy(section.bytes, next_section());
  uint8_t* const symbols = next_section();
  std::ranges::copy(object.symbol_names.bytes(), next_section());
  for (const Object::Section& section : object.sections) {
    if (!section.relocations.empty()) store_records(target, next_section(), section.relocations);
  }
  store_symbols(object, symbols, needs_long_indexes(object) ? next_section() : nullptr);
  std::ranges::copy(headers.names.bytes(), next_section());
  store_records(target, file.data() + header.e_shoff, headers.list);
  return file;
}

}  // namespace wick::elf
