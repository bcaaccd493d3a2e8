#include "common/elf_file.h"

#include "common/error.h"
#include "common/resident.h"

namespace wick::elf {
namespace {

const Target& identify_target(const InputFile& input, File::Machines machines) {
  const ByteView bytes = input.bytes();
  if (bytes.empty()) throw Error("'{}' is empty", input.name());
  if (!is_elf(bytes)) throw Error("'{}' is not an ELF object or image", input.name());
  if (bytes.size() < sizeof(Elf32_Ehdr))
    throw Error("'{}' is damaged: it ends inside its header", input.name());
  const auto header = load<Elf32_Ehdr>(bytes.data());  // both classes begin alike
  if (header.e_ident[EI_DATA] == ELFDATA2MSB)
    throw Error("'{}' is for a big-endian machine, which wick does not support", input.name());
  for (const Target* target : kTargets) {
    if (header.e_machine == target->machine && header.e_ident[EI_DATA] == ELFDATA2LSB &&
        header.e_ident[EI_CLASS] == (target->is_64_bit() ? ELFCLASS64 : ELFCLASS32)) {
      return *target;
    }
  }
  if (machines == File::Machines::any && header.e_ident[EI_DATA] == ELFDATA2LSB) {
    if (header.e_ident[EI_CLASS] == ELFCLASS32) return kX86_32;
    if (header.e_ident[EI_CLASS] == ELFCLASS64) return kX86_64;
  }
  throw Error("'{}' is for a machine that wick does not support (ELF machine {}, class {})", input.name(),
              header.e_machine, header.e_ident[EI_CLASS]);
}

}  // namespace

bool is_elf(ByteView bytes) { return text_of(bytes).starts_with(ELFMAG); }

bool is_archive(ByteView bytes) {
  return text_of(bytes).starts_with("!<arch>\n") || text_of(bytes).starts_with("!<thin>\n");
}

File::File(InputFile input, Machines machines)
    : input_(std::move(input)), target_(&identify_target(input_, machines)) {
  header_ = load_record<Header>(*target_, slice(0, record_size<Header>(*target_)).data());
  read_sections();
  segments_ = read_headers<ProgramHeader>(header_.e_phoff, header_.e_phnum, header_.e_phentsize);
  read_symbols();
}

// A count or index that the file's header has no room for is in the header of the null section.
void File::read_sections() {
  uint64_t count = header_.e_shnum;
  if (count == 0 && header_.e_shoff != 0)
    count = read_headers<SectionHeader>(header_.e_shoff, 1, header_.e_shentsize).front().sh_size;
  if (count > INT32_MAX) fail_as_damaged("it has an impossible number of sections");
  sections_ = read_headers<SectionHeader>(header_.e_shoff, count, header_.e_shentsize);
  const uint32_t names = header_.e_shstrndx == SHN_XINDEX ? section(0).sh_link : header_.e_shstrndx;
  if (names != SHN_UNDEF) section_names_ = string_table(names);
}

void File::read_symbols() {
  const SectionHeader* table = nullptr;
  const SectionHeader* long_indexes = nullptr;
  for (const SectionHeader& header : sections_) {
    if (header.sh_type == SHT_SYMTAB) table = &header;
    if (header.sh_type == SHT_SYMTAB_SHNDX && section(header.sh_link).sh_type == SHT_SYMTAB)
      long_indexes = &header;
  }
  if (table == nullptr) return;
  symbols_ = {*target_, contents(*table), long_indexes != nullptr ? contents(*long_indexes).data() : nullptr};
  if (long_indexes != nullptr && long_indexes->sh_size / sizeof(uint32_t) < symbols_.size())
    fail_as_damaged("it lists the sections of too few symbols");
  symbol_names_ = string_table(table->sh_link);
  first_global_ = table->sh_info;
  if (first_global_ > symbols_.size()) fail_as_damaged("its symbol table is shorter than its list of locals");
}

template <class Record>
std::vector<Record> File::read_headers(uint64_t offset, uint64_t count, uint64_t entry_size) const {
  if (count == 0) return {};
  if (entry_size != record_size<Record>(*target_)) fail_as_damaged("its headers have the wrong size");
  const Table<Record> table(*target_, slice(offset, count * entry_size));
  std::vector<Record> records;
  reserve_resident(records, count);
  for (size_t i = 0; i < count; ++i) records.push_back(table[i]);
  return records;
}

void File::fail_as_damaged(std::string_view cause) const {
  throw Error("'{}' is damaged: {}", name(), cause);
}

ByteView File::slice(uint64_t offset, uint64_t size) const {
  if (!fits_within(offset, size, bytes().size())) {
    fail_as_damaged(fmt::format("{} bytes at offset {:#x} lie past its end", size, offset));
  }
  return bytes().subspan(offset, size);
}

const SectionHeader& File::section(uint64_t index) const {
  if (index >= sections_.size()) fail_as_damaged(fmt::format("it has no section {}", index));
  return sections_[index];
}

ByteView File::contents(const SectionHeader& section) const {
  return section.sh_type == SHT_NOBITS ? ByteView() : slice(section.sh_offset, section.sh_size);
}

ByteView File::string_table(uint64_t index) const {
  const ByteView table = contents(section(index));
  if (table.empty() || table.back() != 0) fail_as_damaged("a string table has no end");
  return table;
}

std::string_view File::section_name(const SectionHeader& section) const {
  return section_names_.empty() ? std::string_view() : string_at(section_names_, section.sh_name);
}

const SectionHeader* File::find_section(std::string_view name) const {
  for (const SectionHeader& section : sections_) {
    if (section_name(section) == name) return &section;
  }
  return nullptr;
}

Table<Relocation> File::relocations(const SectionHeader& section) const {
  if (section.sh_type != (target_->uses_rela ? SHT_RELA : SHT_REL)) {
    fail_as_damaged(fmt::format("'{}' is not the kind of relocation table that {} uses",
                                section_name(section), target_->name));
  }
  return {*target_, contents(section)};
}

}  // namespace wick::elf
