#include "linker/input/object.h"

#include <xxhash.h>

#include <algorithm>
#include <bit>

#include "common/elf_inflate.h"
#include "common/error.h"
#include "common/image_regions.h"
#include "common/relocation.h"
#include "common/resident.h"
#include "common/size.h"
#include "common/text.h"
#include "linker/input/frames.h"
#include "linker/input/usual_sections.h"
#include "linker/shares.h"

namespace wick::ld {
namespace {

using Kind = InputSection::Kind;

constexpr uint64_t kLargestAlignment = uint64_t{1} << 30;
// Every string of a pool is padded to this.
constexpr uint64_t kLargestMergedAlignment = 256;

// Each of these describes one object, and would be untrue of the image.
constexpr std::string_view kDroppedSections[] = {
    ".comment",           ".note.GNU-stack", ".note.GNU-split-stack",  ".note.gnu.property",
    ".note.gnu.build-id", ".gnu_debuglink",  ModuleNote::kSectionName, Shares::kSectionName};

constexpr std::string_view kLto = "link-time optimisation (-flto)";

[[noreturn]] void refuse(const std::string& name, std::string_view what, std::string_view feature) {
  throw Error("'{}' has {}, and wick-ld does not support {}", name, what, feature);
}

elf::File open_object(InputFile input) {
  if (!input.bytes().empty() && !elf::is_elf(input.bytes())) {
    if (text_of(input.bytes()).starts_with("BC\xc0\xde")) refuse(input.name(), "LLVM bitcode", kLto);
    throw Error("'{}' is not an ELF object; assemble its source with 'wick-as -f elf64' or '-f elf32'",
                input.name());
  }
  elf::File file(std::move(input));
  if (file.header().e_type != ET_REL) throw Error("'{}' is a linked image, not an object", file.name());
  if (file.sections().empty()) file.fail_as_damaged("it has no sections");
  return file;
}

bool belongs_in_image(const InputSection& section, bool keep_debug_sections) {
  if ((section.flags & SHF_EXCLUDE) != 0) return false;
  if (section.usual != 0 && section.is_loaded()) return section.type != SHT_NULL;
  if (std::ranges::count(kDroppedSections, section.name) != 0) return false;
  if (section.is_loaded()) return section.type != SHT_NULL;
  if (section.name.starts_with(".debug") || section.name.starts_with(".stab")) return keep_debug_sections;
  if (section.name.starts_with(".gnu.warning")) return false;
  return section.type == SHT_PROGBITS || section.type == SHT_NOBITS || section.type == SHT_NOTE;
}

// Returns the alignment of what it held.
uint64_t inflate_section(Object& object, const elf::SectionHeader& header, InputSection& section) {
  elf::Inflated inflated = elf::inflate(object.file, header);
  section.bytes = *object.inflated_sections.emplace_back(std::make_shared<Bytes>(std::move(inflated.bytes)));
  section.size = section.bytes.size();
  section.flags &= ~SHF_COMPRESSED;
  return inflated.alignment;
}

bool is_mergeable(const InputSection& section, uint64_t entry_size) {
  if ((section.flags & (SHF_MERGE | SHF_WRITE | SHF_EXECINSTR)) != SHF_MERGE || entry_size == 0) return false;
  if (section.alignment > kLargestMergedAlignment) return false;
  if (section.bytes.empty() || section.size > INT32_MAX || section.size % entry_size != 0) return false;
  const auto is_zero = [](uint8_t byte) { return byte == 0; };
  return (section.flags & SHF_STRINGS) == 0 || std::ranges::all_of(section.bytes.last(entry_size), is_zero);
}

void read_section(Object& object, uint32_t index, bool keep_debug_sections) {
  const elf::File& file = object.file;
  const elf::SectionHeader& header = file.sections()[index];
  InputSection& section = object.sections[index];
  section.name = file.section_name(header);
  section.bytes = file.contents(header);
  section.size = header.sh_size;
  section.type = header.sh_type;
  section.flags = header.sh_flags;
  section.usual = find_usual_section(section.name);
  if (section.name == ".stack" && is_stack_reservation(file, index)) {
    if (__builtin_add_overflow(object.stack_reservation, section.size, &object.stack_reservation))
      file.fail_as_damaged("its stack is larger than any memory");
    return;
  }
  if (section.name == ".comment") object.is_compiled = true;
  if (section.name == ".note.GNU-stack" && (section.flags & SHF_EXECINSTR) != 0)
    object.asks_for_executable_stack = true;
  section.is_kept = belongs_in_image(section, keep_debug_sections);
  if (!section.is_kept) return;

  section.flags |= usual_sections()[section.usual].flags;
  const bool is_compressed = (section.flags & SHF_COMPRESSED) != 0;
  const uint64_t alignment =
      std::max<uint64_t>(is_compressed ? inflate_section(object, header, section) : header.sh_addralign, 1);
  if (!std::has_single_bit(alignment))
    file.fail_as_damaged(fmt::format("the alignment of '{}' is not a power of two", section.name));
  if (alignment > kLargestAlignment) {
    refuse(file.name(), fmt::format("the section '{}'", section.name),
           fmt::format("an alignment above {}", format_size(kLargestAlignment)));
  }
  section.alignment = alignment;
  if (section.is_loaded()) object.loaded_size += std::min<uint64_t>(section.size, UINT32_MAX) + alignment;
  if ((section.flags & SHF_LINK_ORDER) != 0 && header.sh_link < object.sections.size())
    object.dependent_sections.push_back(index);
  if (!is_mergeable(section, header.sh_entsize)) return;
  section.kind = Kind::mergeable;
  object.mergeable_sections.push_back(index);
}

// For a symbol that is neither in a section nor absolute.
void check_common(const elf::File& file, const elf::Symbol& symbol, bool is_local) {
  const std::string_view name = file.symbol_name(symbol);
  if (symbol.st_shndx != elf::kCommon || is_local) {
    refuse(file.name(), fmt::format("the symbol '{}'", name),
           fmt::format("its section index, {:#x}", static_cast<uint16_t>(symbol.st_shndx)));
  }
  if (name == "__gnu_lto_slim") refuse(file.name(), "no machine code", kLto);
  if (symbol.st_value > kLargestAlignment || std::popcount(symbol.st_value) > 1)
    file.fail_as_damaged(fmt::format("the common symbol '{}' has a bad alignment", name));
}

inline void check_symbol(const Object& object, const elf::Symbol& symbol, bool is_local) {
  const elf::File& file = object.file;
  if (symbol.st_name >= file.symbol_names().size())
    file.fail_as_damaged("a name lies outside its string table");
  if ((ELF64_ST_BIND(symbol.st_info) == STB_LOCAL) != is_local)
    file.fail_as_damaged("its local and global symbols are out of order");
  if (symbol.st_shndx >= object.sections.size() && symbol.st_shndx != elf::kAbsolute)
    check_common(file, symbol, is_local);
}

void read_symbols(Object& object) {
  const elf::Table<elf::Symbol> symbols = object.file.symbols();
  const uint32_t first_global = object.file.first_global();
  if (symbols.size() != 0 && (first_global == 0 || symbols[0].st_shndx != SHN_UNDEF))
    object.file.fail_as_damaged("its symbol table does not begin with the null symbol");
  for (uint32_t i = 1; i < first_global; ++i) {
    const elf::Symbol symbol = symbols[i];
    check_symbol(object, symbol, true);
    if (!is_listed(symbol)) continue;
    if (ELF64_ST_TYPE(symbol.st_info) == STT_GNU_IFUNC)
      object.has_indirect_locals = object.uses_gnu_symbols = true;
    ++(symbol.st_shndx == elf::kAbsolute ? object.absolute_local_count
                                         : object.sections[symbol.st_shndx].local_count);
  }
  object.names.reserve(symbols.size() - first_global);
  for (uint32_t i = first_global; i < symbols.size(); ++i) {
    const elf::Symbol symbol = symbols[i];
    check_symbol(object, symbol, false);
    if (symbol.st_shndx != SHN_UNDEF) ++object.defined_count;
    if (ELF64_ST_TYPE(symbol.st_info) == STT_GNU_IFUNC || ELF64_ST_BIND(symbol.st_info) == STB_GNU_UNIQUE)
      object.uses_gnu_symbols = true;
    const char* start = text_of(object.file.symbol_names()).data() + symbol.st_name;
    const char* end = strchrnul(start, '@');
    if (*end == '@') object.has_versions = true;
    object.names.emplace_back(*end == '@' ? without_default_version(start) : std::string_view(start, end));
  }
}

void read_relocations(Object& object, const elf::SectionHeader& header) {
  const elf::File& file = object.file;
  file.section(header.sh_info);
  InputSection& section = object.sections[header.sh_info];
  if (!section.is_kept) return;
  if (section.relocations.size() != 0 || file.relocations(header).size() > UINT32_MAX)
    file.fail_as_damaged(fmt::format("'{}' has two relocation tables", section.name));
  section.relocations = {file.target(), file.contents(header)};
  section.kind = Kind::plain;
}

// NASM refers to a label by its section and an addend, which in a relative field does not lead to the label.
// Then nothing says which string is meant, so they all stay where they are.
void pin_strings(Object& object) {
  if (object.mergeable_sections.empty()) return;
  const RelocationIndex& types = relocation_index(object.file.target());
  for (const InputSection& section : object.sections) {
    for (uint32_t i = 0; section.is_loaded() && i < section.relocations.size(); ++i) {
      const elf::Relocation relocation = section.relocations[i];
      const RelocationType* type = relocation.type < types.size() ? types[relocation.type] : nullptr;
      if (type == nullptr || type->formula == Formula::absolute) continue;
      if (relocation.symbol >= object.file.first_global()) continue;
      const elf::Symbol symbol = object.file.symbols()[relocation.symbol];
      if (!is_listed(symbol) && symbol.st_shndx != elf::kAbsolute)
        object.sections[symbol.st_shndx].kind = Kind::plain;
    }
  }
}

// A group section is a word of flags, then the indexes of its members.
void read_group(Object& object, const elf::SectionHeader& header) {
  const elf::File& file = object.file;
  const ByteView words = file.contents(header);
  if (words.size() < 4 || header.sh_info == 0 || header.sh_info >= file.symbols().size())
    file.fail_as_damaged("a section group has no name");
  if ((load<uint32_t>(words.data()) & GRP_COMDAT) == 0) return;
  const Object::Group& group = object.groups.emplace_back(Object::Group{words.subspan(4), header.sh_info});
  for (size_t i = 0; i < group.size(); ++i) file.section(group[i]);
}

bool is_table(const elf::SectionHeader& header) {
  return header.sh_type == SHT_REL || header.sh_type == SHT_RELA || header.sh_type == SHT_GROUP;
}

}  // namespace

HashedName::HashedName(std::string_view text, bool bundled)
    : data(text.data()),
      size(text.size()),
      is_bundled(bundled ? 1 : 0),
      hash(XXH3_64bits(text.data(), text.size())) {}

std::string_view Object::label_of(const elf::Symbol& symbol) const {
  return is_listed(symbol) || symbol.st_shndx >= sections.size() ? file.symbol_name(symbol)
                                                                 : sections[symbol.st_shndx].name;
}

uint32_t Object::find_local(std::string_view label) const {
  for (uint32_t i = 1; i < file.first_global(); ++i) {
    const elf::Symbol symbol = file.symbols()[i];
    if (!is_listed(symbol) || ELF64_ST_TYPE(symbol.st_info) == STT_FILE || !places(symbol)) continue;
    const std::string_view own = file.symbol_name(symbol);
    if (note.case_blind ? equal_in_any_case(own, label) : own == label) return i;
  }
  return 0;
}

Object read_object(InputFile input, bool keep_debug_sections) {
  Object object = {open_object(std::move(input))};
  const std::vector<elf::SectionHeader>& headers = object.file.sections();
  resize_resident(object.sections, headers.size());
  bool has_note = false;
  std::vector<uint32_t> frame_sections;
  for (uint32_t i = 1; i < headers.size(); ++i) {
    if (headers[i].sh_type == SHT_SYMTAB) object.symbol_records = object.file.contents(headers[i]).data();
    if (headers[i].sh_type == SHT_GROUP) object.is_compiled = true;
    if (is_table(headers[i])) continue;
    read_section(object, i, keep_debug_sections);
    const InputSection& section = object.sections[i];
    has_note = has_note || section.name == ModuleNote::kSectionName;
    if (section.name == ".eh_frame" && section.is_kept && section.is_loaded()) frame_sections.push_back(i);
  }
  if (has_note) object.note = read_module_note(object.file);
  read_symbols(object);
  for (const elf::SectionHeader& header : headers) {
    if (is_table(header)) (header.sh_type == SHT_GROUP ? read_group : read_relocations)(object, header);
  }
  if (!object.is_compiled) pin_strings(object);
  for (const uint32_t section : frame_sections) read_frames(object, section);
  return object;
}

ObjectId add_synthetic_object(Objects& objects, std::string name, const elf::Object& contents) {
  Object object = read_object(InputFile::from_memory(std::move(name), elf::write_object(contents)), false);
  object.origin = Object::Origin::synthetic;
  return objects.add(std::move(object));
}

std::vector<ObjectId> in_image_order(const Objects& objects) {
  std::vector<ObjectId> ids;
  ids.reserve(objects.size());
  for (const Object& object : objects) ids.push_back(objects.id_of(object));
  std::ranges::stable_sort(ids, {}, [&](ObjectId id) { return objects[id].position; });
  return ids;
}

}  // namespace wick::ld
