#include "common/line_table.h"

#include <dwarf.h>
#include <elfutils/libdw.h>

#include <algorithm>
#include <filesystem>
#include <memory>

#include "common/elf_inflate.h"
#include "common/error.h"
#include "common/relocation.h"
#include "common/unicode.h"

namespace wick {
namespace {

// Lays the loaded sections end to end. The others stay at 0, so that offsets into them relocate to
// themselves.
std::vector<uint64_t> make_up_addresses(const elf::File& object) {
  std::vector<uint64_t> addresses;
  uint64_t next = 1;
  for (const elf::SectionHeader& section : object.sections()) {
    const bool is_loaded = (section.sh_flags & SHF_ALLOC) != 0;
    addresses.push_back(is_loaded ? next : 0);
    if (is_loaded) next += section.sh_size + 1;
  }
  return addresses;
}

// Puts what a compressed section holds at the end of the object's copy, and returns its new header.
elf::SectionHeader inflate_in_copy(const elf::File& object, uint32_t index, Bytes& copy) {
  elf::SectionHeader section = object.section(index);
  const Bytes bytes = elf::inflate(object, section).bytes;
  section.sh_flags &= ~SHF_COMPRESSED;
  section.sh_offset = copy.size();
  section.sh_size = bytes.size();
  append_bytes(copy, bytes);
  elf::store_record(object.target(),
                    &copy[object.header().e_shoff + uint64_t{index} * object.header().e_shentsize], section);
  return section;
}

void relocate_debug_sections(const elf::File& object, const std::vector<uint64_t>& addresses, Bytes& copy) {
  const auto types = relocation_types(object.target());
  for (const elf::SectionHeader& table : object.sections()) {
    if (table.sh_type != SHT_REL && table.sh_type != SHT_RELA) continue;
    elf::SectionHeader section = object.section(table.sh_info);
    if ((section.sh_flags & SHF_ALLOC) != 0 || object.contents(section).empty()) continue;
    if ((section.sh_flags & SHF_COMPRESSED) != 0) section = inflate_in_copy(object, table.sh_info, copy);
    const auto relocations = object.relocations(table);
    for (size_t i = 0; i < relocations.size(); ++i) {
      const elf::Relocation relocation = relocations[i];
      const auto type = std::ranges::find(types, relocation.type, &RelocationType::number);
      if (type == types.end() || type->formula != Formula::absolute ||
          relocation.symbol >= object.symbols().size() ||
          !fits_within(relocation.offset, type->field.size, section.sh_size)) {
        continue;
      }
      const elf::Symbol symbol = object.symbols()[relocation.symbol];
      uint8_t* field = copy.data() + section.sh_offset + relocation.offset;
      const uint64_t base = symbol.st_shndx < addresses.size() ? addresses[symbol.st_shndx] : 0;
      const int64_t addend = object.target().uses_rela ? relocation.addend : type->field.read(field);
      type->field.write(field, static_cast<int64_t>(base + symbol.st_value + addend));
    }
  }
}

std::string shorten(const std::filesystem::path& path) {
  std::error_code ignored;
  const std::string folder = std::filesystem::current_path(ignored).string() + '/';
  const std::string name = path.lexically_normal();
  return folder.size() > 1 && name.starts_with(folder) ? name.substr(folder.size()) : name;
}

template <class Visit>
void for_each_child(Dwarf_Die& parent, const Visit& visit) {
  Dwarf_Die child;
  for (bool has_one = dwarf_child(&parent, &child) == 0; has_one;
       has_one = dwarf_siblingof(&child, &child) == 0)
    visit(child);
}

std::optional<FrameVariable> read_variable(Dwarf_Die& entry) {
  Dwarf_Attribute attribute;
  Dwarf_Op* place = nullptr;
  size_t steps = 0;
  Dwarf_Die type;
  Dwarf_Word size = 0;
  const char* name = dwarf_diename(&entry);
  if (name == nullptr ||
      dwarf_getlocation(dwarf_attr(&entry, DW_AT_location, &attribute), &place, &steps) != 0 || steps != 1 ||
      dwarf_formref_die(dwarf_attr(&entry, DW_AT_type, &attribute), &type) == nullptr) {
    return std::nullopt;
  }
  FrameVariable variable = {name, static_cast<int64_t>(place->number)};
  Dwarf_Word count = 1;
  if (Dwarf_Word encoding = 0;
      dwarf_formudata(dwarf_attr(&type, DW_AT_encoding, &attribute), &encoding) == 0) {
    using enum FrameVariable::Reading;
    variable.reading = encoding == DW_ATE_signed    ? is_signed
                       : encoding == DW_ATE_float   ? real
                       : encoding == DW_ATE_address ? pointer
                                                    : is_unsigned;
  } else {
    for_each_child(type, [&](Dwarf_Die& range) {
      dwarf_formudata(dwarf_attr(&range, DW_AT_count, &attribute), &count);
    });
    dwarf_formref_die(dwarf_attr(&type, DW_AT_type, &attribute), &type);
  }
  dwarf_formudata(dwarf_attr(&type, DW_AT_byte_size, &attribute), &size);
  variable.size = size * count;
  return variable;
}

}  // namespace

LineTable::LineTable(const elf::File& file) {
  if (file.find_section(".debug_line") == nullptr) return;
  Bytes copy(file.bytes().begin(), file.bytes().end());
  if (file.header().e_type == ET_REL) {
    section_addresses_ = make_up_addresses(file);
    try {
      relocate_debug_sections(file, section_addresses_, copy);
    } catch (const Error&) {
      return;
    }
  }
  read(std::move(copy));
  std::ranges::stable_sort(spans_, {}, &Span::begin);
  set_data_apart(file);
}

// A compiler, too, has rows that are not statements, but in its code.
void LineTable::set_data_apart(const elf::File& file) {
  for (size_t i = 0; i < file.sections().size(); ++i) {
    const elf::SectionHeader& section = file.sections()[i];
    if ((section.sh_flags & (SHF_ALLOC | SHF_EXECINSTR | SHF_TLS)) != SHF_ALLOC) continue;
    const uint64_t begin = section_addresses_.empty() ? section.sh_addr : section_addresses_[i];
    for (auto span = std::ranges::lower_bound(spans_, begin, {}, &Span::begin);
         span != spans_.end() && span->begin - begin < section.sh_size; ++span) {
      if (span->is_statement) continue;
      data_spans_.push_back(*span);
      span->line = 0;
    }
  }
  std::erase_if(spans_, [](const Span& span) { return span.line == 0; });
  std::ranges::stable_sort(data_spans_, {}, &Span::begin);
}

void LineTable::read(Bytes elf_bytes) {
  elf_version(EV_CURRENT);
  const std::unique_ptr<Elf, int (*)(Elf*)> elf(
      elf_memory(reinterpret_cast<char*>(elf_bytes.data()), elf_bytes.size()), elf_end);
  const std::unique_ptr<Dwarf, int (*)(Dwarf*)> dwarf(
      elf ? dwarf_begin_elf(elf.get(), DWARF_C_READ, nullptr) : nullptr, dwarf_end);
  if (!dwarf) return;

  Dwarf_CU* unit = nullptr;
  for (Dwarf_Die top; dwarf_get_units(dwarf.get(), unit, &unit, nullptr, nullptr, &top, nullptr) == 0;) {
    if (dwarf_srclang(&top) != DW_LANG_Mips_Assembler) continue;
    for_each_child(top, [&](Dwarf_Die& entry) {
      Procedure procedure = {};
      if (dwarf_lowpc(&entry, &procedure.begin) != 0 || dwarf_highpc(&entry, &procedure.end) != 0) return;
      for_each_child(entry, [&](Dwarf_Die& part) {
        if (auto variable = read_variable(part)) procedure.variables.push_back(std::move(*variable));
      });
      procedures_.push_back(std::move(procedure));
    });
  }

  Dwarf_Off offset = 0;
  unit = nullptr;
  Dwarf_Lines* rows = nullptr;
  size_t count = 0;
  const char* last_name = nullptr;
  while (dwarf_next_lines(dwarf.get(), offset, &offset, &unit, nullptr, nullptr, &rows, &count) == 0) {
    for (size_t i = 0; i + 1 < count; ++i) {
      Dwarf_Line* row = dwarf_onesrcline(rows, i);
      Dwarf_Addr begin = 0;
      Dwarf_Addr end = 0;
      int line = 0;
      bool ends_sequence = false;
      bool is_statement = true;
      dwarf_linebeginstatement(row, &is_statement);
      dwarf_lineaddr(row, &begin);
      dwarf_lineaddr(dwarf_onesrcline(rows, i + 1), &end);
      dwarf_lineno(row, &line);
      dwarf_lineendsequence(row, &ends_sequence);
      const char* name = dwarf_linesrc(row, nullptr, nullptr);
      if (ends_sequence || begin == end || line <= 0 || name == nullptr) continue;
      if (name != last_name) files_.emplace_back(last_name = name);
      spans_.push_back(
          {begin, end, static_cast<uint32_t>(files_.size() - 1), static_cast<uint32_t>(line), is_statement});
    }
  }
}

std::optional<SourceLine> LineTable::find(uint64_t address) const { return find_in(spans_, address); }

std::optional<SourceLine> LineTable::find_data(size_t section, uint64_t address) const {
  return find_in(data_spans_,
                 address + (section < section_addresses_.size() ? section_addresses_[section] : 0));
}

std::optional<SourceLine> LineTable::find_in(std::span<const Span> spans, uint64_t address) const {
  auto span = std::ranges::upper_bound(spans, address, {}, &Span::begin);
  if (span == spans.begin() || address >= (--span)->end) return std::nullopt;
  return SourceLine{shorten(files_[span->file]), span->line};
}

std::optional<SourceLine> LineTable::find(size_t section, uint64_t offset) const {
  if (section >= section_addresses_.size() || section_addresses_[section] == 0) return std::nullopt;
  return find(section_addresses_[section] + offset);
}

std::span<const FrameVariable> LineTable::variables_at(uint64_t address) const {
  const auto procedure = std::ranges::find_if(
      procedures_, [&](const Procedure& each) { return address >= each.begin && address < each.end; });
  return procedure != procedures_.end() ? procedure->variables : std::span<const FrameVariable>();
}

std::vector<uint64_t> LineTable::addresses_of(std::string_view file, uint32_t line) const {
  const std::string wanted = '/' + shorten(file);
  std::vector<bool> matches(files_.size());
  for (size_t i = 0; i < files_.size(); ++i) matches[i] = ('/' + shorten(files_[i])).ends_with(wanted);
  uint32_t found = UINT32_MAX;
  for (const Span& span : spans_) {
    if (matches[span.file] && span.line >= line) found = std::min(found, span.line);
  }
  std::vector<uint64_t> addresses;
  uint64_t end = 0;
  for (const Span& span : spans_) {
    if (!matches[span.file] || span.line != found) continue;
    if (span.begin != std::exchange(end, span.end)) addresses.push_back(span.begin);
  }
  return addresses;
}

SourceText::SourceText(const std::string& path) {
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(path, ignored)) return;
  try {
    text_ = text_of(as_text(InputFile::read(path)).bytes());
  } catch (const Error&) {
    return;  // The file and line still say where.
  }
  starts_.push_back(0);
  for (size_t at = 0; at < text_.size(); ++at) {
    if (text_[at] == '\r' && text_[at + 1] != '\n') text_[at] = '\n';
    if (text_[at] == '\n') starts_.push_back(at + 1);
  }
}

std::string_view SourceText::line(uint32_t number) const {
  if (number == 0 || number > starts_.size()) return {};
  std::string_view text = std::string_view(text_).substr(starts_[number - 1]);
  text = text.substr(0, text.find_first_of("\r\n"));
  // Zero bytes mean that it is not text.
  return text.find('\0') == std::string_view::npos ? text : std::string_view();
}

Place place_of(const SourceLine& source) {
  return {.file = source.file,
          .line = source.line,
          .text = std::string(SourceText(source.file).line(source.line))};
}

}  // namespace wick
