#include <algorithm>
#include <map>

#include "common/error.h"
#include "common/image_regions.h"
#include "common/line_table.h"
#include "common/text.h"
#include "linker/map/machine.h"
#include "linker/map/readers.h"
#include "linker/shares.h"

namespace wick::ld::map {
namespace {

Rights rights_of(uint32_t flags) { return {(flags & PF_R) != 0, (flags & PF_W) != 0, (flags & PF_X) != 0}; }

std::string segment_name(uint32_t type) {
  constexpr std::pair<uint32_t, std::string_view> kNames[] = {{PT_NULL, "NULL"},
                                                              {PT_LOAD, "LOAD"},
                                                              {PT_DYNAMIC, "DYNAMIC"},
                                                              {PT_INTERP, "INTERP"},
                                                              {PT_NOTE, "NOTE"},
                                                              {PT_PHDR, "PHDR"},
                                                              {PT_TLS, "TLS"},
                                                              {PT_GNU_EH_FRAME, "GNU_EH_FRAME"},
                                                              {PT_GNU_STACK, "GNU_STACK"},
                                                              {PT_GNU_RELRO, "GNU_RELRO"},
                                                              {PT_GNU_PROPERTY, "GNU_PROPERTY"},
                                                              {PT_ARM_EXIDX, "EXIDX"}};
  const auto* row = std::ranges::find(kNames, type, &std::pair<uint32_t, std::string_view>::first);
  return row == std::end(kNames) ? fmt::format("{:#x}", type) : std::string(row->second);
}

bool is_in_segment(const elf::SectionHeader& section, const elf::ProgramHeader& segment) {
  const bool is_tls = (section.sh_flags & SHF_TLS) != 0;
  if (segment.p_type == PT_TLS ? !is_tls : is_tls && section.sh_type == SHT_NOBITS) return false;
  // Overlays share addresses, but not bytes of the file.
  return (section.sh_flags & SHF_ALLOC) != 0 && section.sh_size != 0 &&
         fits_within(section.sh_addr - segment.p_vaddr, section.sh_size, segment.p_memsz) &&
         (section.sh_type == SHT_NOBITS || section.sh_offset - segment.p_offset < segment.p_filesz);
}

// Some linkers leave every physical address zero.
bool has_load_addresses(const elf::File& file) {
  return std::ranges::any_of(file.segments(),
                             [](const elf::ProgramHeader& segment) {
                               return segment.p_type == PT_LOAD && segment.p_paddr != 0;
                             }) ||
         std::ranges::count(file.segments(), PT_LOAD, &elf::ProgramHeader::p_type) == 1;
}

std::vector<Segment> read_segments(const elf::File& file) {
  std::vector<Segment> segments;
  const bool has_physical = has_load_addresses(file);
  for (const elf::ProgramHeader& header : file.segments()) {
    const bool is_loaded = header.p_type == PT_LOAD;
    if (is_loaded && !fits_within(header.p_vaddr, header.p_memsz, UINT64_MAX))
      file.fail_as_damaged("a segment passes the end of memory");
    Segment& segment = segments.emplace_back(
        Segment{segment_name(header.p_type), header.p_vaddr,
                is_loaded && has_physical ? header.p_paddr : header.p_vaddr, header.p_memsz, header.p_offset,
                header.p_filesz, rights_of(header.p_flags), is_loaded});
    for (const elf::SectionHeader& section : file.sections()) {
      if (header.p_type != PT_GNU_STACK && is_in_segment(section, header))
        segment.sections.emplace_back(file.section_name(section));
    }
  }
  return segments;
}

Section read_section(const elf::File& file, const Map& map, const ImageRegions::Part& part) {
  if (!fits_within(part.address, part.size, UINT64_MAX))
    file.fail_as_damaged("a section passes the end of memory");
  const StandardSection* standard = find_standard_section(part.name);
  Section section = {.name = part.name,
                     .address = part.address,
                     .size = part.size,
                     .file_offset = part.file_offset,
                     .bytes = part.file_size == 0 ? ByteView() : file.slice(part.file_offset, part.file_size),
                     .rights = rights_of(part.rights),
                     .load_address = part.address,
                     .takes_addresses = part.takes_addresses,
                     .has_places = part.section != elf::kCommon,
                     .holds_variables = standard != nullptr && standard->region == Region::data &&
                                        !part.name.starts_with(".data.rel.ro"),
                     .number = part.section};
  for (const Segment& segment : map.segments) {
    if (segment.is_loaded && part.file_size != 0 &&
        part.file_offset - segment.file_offset < segment.file_size &&
        part.address - segment.address < segment.size)
      section.load_address += segment.load_address - segment.address;
  }
  return section;
}

void share_out(const Shares& shares, Region kind, RegionMap& region) {
  std::map<uint32_t, Share> totals;
  const auto count = [&](const Shares::Share& share) {
    totals.try_emplace(share.object, Share{shares.objects[share.object], share.address, 0})
        .first->second.size += share.size;
  };
  for (Section& section : region.sections) {
    if (!section.takes_addresses) continue;
    auto share = std::ranges::lower_bound(shares.memory, section.address, {}, &Shares::Share::address);
    for (; share != shares.memory.end() &&
           fits_within(share->address - section.address, share->size, section.size);
         ++share) {
      section.shares.push_back({shares.objects[share->object], share->address, share->size});
      count(*share);
    }
  }
  if (kind == Region::stack) std::ranges::for_each(shares.stack, count);
  for (auto& [object, total] : totals) region.totals.push_back(std::move(total));
}

Use use_of(std::string_view name) {
  if (name == ".symtab" || name == ".strtab") return Use::symbols;
  if (name.starts_with(".debug") || name.starts_with(".zdebug") || name.starts_with(".stab"))
    return Use::debugging;
  return name == ".shstrtab" ? Use::headers : Use::other;
}

// Without sections, the first segment has the headers among its bytes.
std::vector<Piece> read_unloaded_pieces(const elf::File& file) {
  const elf::Header& header = file.header();
  std::vector<Piece> pieces = {
      {"(ELF header)", 0, elf::record_size<elf::Header>(file.target()), Use::headers},
      {"(segment headers)", header.e_phoff, file.segments().size() * header.e_phentsize, Use::headers},
      {"(section headers)", header.e_shoff, file.sections().size() * header.e_shentsize, Use::headers}};
  if (file.sections().empty()) return pieces;
  pieces.reserve(pieces.size() + file.sections().size());
  uint64_t used = pieces[0].size + pieces[1].size + pieces[2].size;
  for (const elf::SectionHeader& section : std::span(file.sections()).subspan(1)) {
    const uint64_t size = file.contents(section).size();
    used += size;
    const std::string_view name = file.section_name(section);
    if ((section.sh_flags & SHF_ALLOC) == 0)
      pieces.push_back({std::string(name), section.sh_offset, size, use_of(name)});
  }
  if (used > file.bytes().size()) {
    file.fail_as_damaged(
        fmt::format("its parts add up to {} bytes, but it has only {}", used, file.bytes().size()));
  }
  return pieces;
}

const elf::SectionHeader* find_exported_symbols(const elf::File& file) {
  const auto table = std::ranges::find(file.sections(), SHT_DYNSYM, &elf::SectionHeader::sh_type);
  return file.symbols().size() != 0 || table == file.sections().end() ? nullptr : &*table;
}

// `objcopy --only-keep-debug` keeps the headers of the sections, but no longer says which of them were
// stored.
bool is_only_for_debugging(const elf::File& file) {
  const elf::SectionHeader* text = file.find_section(".text");
  return text != nullptr && text->sh_type == SHT_NOBITS && (text->sh_flags & kStoredElsewhere) == 0 &&
         std::ranges::none_of(file.sections(), [](const elf::SectionHeader& section) {
           return section.sh_type == SHT_PROGBITS && (section.sh_flags & SHF_ALLOC) != 0;
         });
}

// Whether an object has a label in the section. A script's own symbols are global, have no size, and by
// custom begin with an underscore.
bool is_labelled(const elf::File& file, const Section& section) {
  for (size_t i = 1; i < file.symbols().size(); ++i) {
    const elf::Symbol symbol = file.symbols()[i];
    if (symbol.st_shndx == section.number && ELF64_ST_TYPE(symbol.st_info) != STT_SECTION &&
        (i < file.first_global() || symbol.st_size != 0 || !file.symbol_name(symbol).starts_with('_')))
      return true;
  }
  return false;
}

// The room that a linker script sets aside as `.heap` or `.stack` is no part of bss.
void find_scripts_regions(const elf::File& file, Map& map) {
  map.is_firmware = std::ranges::any_of(map.sections(), &Section::is_copied);
  std::vector<Section>& bss = map[Region::bss].sections;
  if (!map.is_firmware && file.symbols().size() == 0) return;  // stripped, so its labels are unknown
  for (const auto& [kind, names] :
       {std::pair(Region::heap, " .heap "), {Region::stack, " .stack .stack_dummy "}}) {
    const auto room = std::ranges::find_if(
        bss, [wanted = names](const Section& section) { return is_among(section.name, wanted); });
    if (room == bss.end() || map[kind].size != 0 || is_labelled(file, *room)) continue;
    map[kind].address = room->address;
    map[kind].sections.push_back(std::move(*room));
    bss.erase(room);
    map.is_firmware = true;
  }
  if (!map.is_firmware) return;
  if (const auto first = std::ranges::find_if(bss, &Section::takes_addresses); first != bss.end())
    map[Region::bss].address = first->address;
  // With no pages, a heap begins right after the variables.
  RegionMap& heap = map[Region::heap];
  if (!heap.sections.empty()) return;
  uint64_t end = 0;
  for (const Section* section : map.sections()) {
    if (section->takes_addresses && section->rights.write && section != map[Region::stack].sections.data())
      end = std::max(end, section->end());
  }
  heap.address = end;
}

Binding binding_of(const elf::Symbol& symbol) {
  const int binding = ELF64_ST_BIND(symbol.st_info);
  return binding == STB_LOCAL ? Binding::local : binding == STB_WEAK ? Binding::weak : Binding::global;
}

class ElfDetails final : public Details {
 public:
  ElfDetails(InputFile input, elf::File file, uint16_t machine)
      : input_(std::move(input)), file_(std::move(file)), machine_(machine) {}

  void read_symbols(Map& map) const override {
    const size_t common = file_.sections().size();
    std::vector<Section*> homes(common + 1);
    const auto settle = [&](Section& section) {
      homes[section.number == elf::kCommon ? common : section.number] = &section;
    };
    std::ranges::for_each(map.tables, settle);
    for (RegionMap& region : map.regions) std::ranges::for_each(region.sections, settle);
    const auto home_of = [&](const elf::Symbol& symbol) {
      return symbol.st_shndx == elf::kCommon ? homes[common]
             : symbol.st_shndx < common      ? homes[symbol.st_shndx]
                                             : nullptr;
    };

    const elf::SectionHeader* exported = find_exported_symbols(file_);
    const elf::Table<elf::Symbol> table =
        exported != nullptr ? elf::Table<elf::Symbol>(file_.target(), file_.contents(*exported))
                            : file_.symbols();
    const std::string_view names = text_of(
        exported != nullptr ? file_.contents(file_.section(exported->sh_link)) : file_.symbol_names());
    std::vector<size_t> counts(common);
    for (size_t i = 1; i < table.size(); ++i) {
      if (const size_t index = table[i].st_shndx; index < common) ++counts[index];
    }
    for (size_t i = 0; i < common; ++i) {
      if (homes[i] != nullptr) homes[i]->symbols.reserve(counts[i]);
    }
    bool is_nasms = false;  // of the local symbols that follow a file's name
    const auto tls = std::ranges::find(file_.segments(), PT_TLS, &elf::ProgramHeader::p_type);
    for (size_t i = 1; i < table.size(); ++i) {
      const elf::Symbol entry = table[i];
      const int type = ELF64_ST_TYPE(entry.st_info);
      if (entry.st_shndx == SHN_UNDEF || type == STT_SECTION) continue;
      if (entry.st_name >= names.size() || names.back() != 0)
        file_.fail_as_damaged("a name lies outside its string table");
      Symbol symbol = {names.data() + entry.st_name, entry.st_shndx == elf::kCommon ? 0 : entry.st_value,
                       entry.st_size, binding_of(entry)};
      if (type == STT_FILE) {
        is_nasms = symbol.name.ends_with("asm") && has_nasm_debugging();
        continue;
      }
      if (is_nasms && type == STT_OBJECT && symbol.binding == Binding::local) symbol.size = 0;
      if (is_marker(machine_, symbol.name)) continue;
      symbol.address -= entry.st_value - address_of(machine_, entry);
      if (type == STT_TLS && tls != file_.segments().end()) symbol.address += tls->p_vaddr;
      symbol.size = std::min(symbol.size, UINT64_MAX - symbol.address);
      if (Section* home = home_of(entry)) {
        home->symbols.push_back(symbol);
      } else {
        const bool is_in_section = entry.st_shndx < elf::kFirstSpecial;
        map.loose_symbols.push_back(
            {symbol, is_in_section ? file_.section_name(file_.section(entry.st_shndx)) : ""});
      }
    }
    std::ranges::stable_sort(map.loose_symbols, {}, &Symbol::address);
  }

  std::vector<uint64_t> patched_addresses(const Section& section) const override {
    std::vector<uint64_t> addresses;
    const uint8_t word = file_.target().address_size;
    for (const elf::SectionHeader& table : file_.sections()) {
      const bool applies = is_object() ? table.sh_info == section.number : (table.sh_flags & SHF_ALLOC) != 0;
      if ((table.sh_type != SHT_REL && table.sh_type != SHT_RELA) || !applies) continue;
      // Both kinds of entry begin with the address.
      const ByteView entries = file_.contents(table);
      const size_t entry_size = (table.sh_type == SHT_RELA ? 3 : 2) * word;
      for (size_t at = 0; at + entry_size <= entries.size(); at += entry_size)
        std::memcpy(&addresses.emplace_back(), &entries[at], word);
    }
    return addresses;
  }

  std::optional<Line> line_at(const Section& section, uint64_t address) const override {
    // An object's line table has to be relocated first.
    if (is_object() && machine_ != file_.header().e_machine) return std::nullopt;
    if (!lines_) lines_.emplace(file_);
    std::optional<SourceLine> line =
        is_object() ? lines_->find(section.number, address) : lines_->find(address);
    if (!line) line = lines_->find_data(section.number, address);
    if (!line) return std::nullopt;
    return Line{line->file, line->line, place_of(*line).text};
  }

 private:
  bool is_object() const { return file_.header().e_type == ET_REL; }

  // With -g, NASM gives a variable the size of one element: 1 for `resb 4096`.
  bool has_nasm_debugging() const {
    if (!has_nasm_debugging_) {
      const elf::SectionHeader* info = file_.find_section(".debug_info");
      has_nasm_debugging_ =
          file_.find_section(".stab") != nullptr ||
          (info != nullptr && text_of(file_.contents(*info)).find("NASM ") != std::string_view::npos);
    }
    return *has_nasm_debugging_;
  }

  InputFile input_;
  elf::File file_;
  uint16_t machine_;
  mutable std::optional<bool> has_nasm_debugging_;
  mutable std::optional<LineTable> lines_;
};

}  // namespace

Map read_elf(const InputFile& input) {
  elf::File file(input, elf::File::Machines::any);
  const uint16_t machine = file.header().e_machine;
  if (is_only_for_debugging(file))
    throw Error("'{}' holds only a program's debugging information; map the program itself", file.name());
  if (file.header().e_type == ET_CORE)
    throw Error("'{}' is a core dump, not an object or image", file.name());
  const ImageRegions image = read_regions(file);
  const std::optional<Shares> shares = read_shares(file);
  Map map = {.name = file.name(),
             .kind = file.header().e_type == ET_REL ? Map::Kind::object : Map::Kind::image,
             .machine = machine_name(machine, file.target().is_64_bit()),
             .bytes = input.bytes(),
             .entry = file.header().e_entry & ~uint64_t{machine == EM_ARM},
             .knows_shares = shares.has_value(),
             .has_only_exported_symbols = find_exported_symbols(file) != nullptr,
             .segments = read_segments(file)};
  for (const ImageRegions::Part& table : image.tables) map.tables.push_back(read_section(file, map, table));
  for (const Region kind : kRegions) {
    RegionMap& region = map[kind];
    region.address = image[kind].address;
    region.rights = rights_of(image[kind].rights);
    if (image[kind].parts.empty()) region.size = image[kind].size;
    for (const ImageRegions::Part& part : image[kind].parts)
      region.sections.push_back(read_section(file, map, part));
  }
  if (map.is_image()) find_scripts_regions(file, map);
  for (const Region kind : kRegions) {
    if (shares) share_out(*shares, kind, map[kind]);
  }
  if (map.kind == Map::Kind::object) add_segments_of_object(file, map);
  map.file.pieces = read_unloaded_pieces(file);
  map.details = std::make_unique<ElfDetails>(input, std::move(file), machine);
  return map;
}

}  // namespace wick::ld::map
