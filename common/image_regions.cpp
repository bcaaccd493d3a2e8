#include "common/image_regions.h"

#include <fmt/core.h>

#include <algorithm>

namespace wick {
namespace {

using Extent = ImageRegions::Extent;
using Part = ImageRegions::Part;

constexpr uint64_t kPageSize = 4096;

void add_part(ImageRegions& image, Region region, Part part) {
  if (part.size != 0) image.regions[index_of(region)].parts.push_back(std::move(part));
}

uint64_t first_code_address(const elf::File& file) {
  uint64_t first = UINT64_MAX;
  for (const elf::SectionHeader& section : file.sections()) {
    if (region_of_section(section.sh_type, section.sh_flags) == Region::code)
      first = std::min(first, section.sh_addr);
  }
  return first;
}

void add_sections(const elf::File& file, ImageRegions& image) {
  const bool is_object = file.header().e_type == ET_REL;
  const uint64_t code_address = first_code_address(file);
  for (uint32_t i = 0; i < file.sections().size(); ++i) {
    const elf::SectionHeader& section = file.sections()[i];
    const std::optional<Region> region = region_of_section(section.sh_type, section.sh_flags);
    if (!region) continue;
    Part part = {std::string(file.section_name(section)),
                 i,
                 section.sh_addr,
                 section.sh_size,
                 section.sh_offset,
                 file.contents(section).size(),
                 rights_of_section(section.sh_flags)};
    part.takes_addresses = is_object || region != Region::bss || (section.sh_flags & SHF_TLS) == 0;
    const bool is_table = section.sh_type != SHT_PROGBITS || part.name == ".interp";
    if (is_object) {
      add_part(image, is_stack_reservation(file, i) ? Region::stack : *region, std::move(part));
    } else if (region == Region::constant && is_table && part.address < code_address) {
      image.tables.push_back(std::move(part));
    } else {
      add_part(image, *region, std::move(part));
    }
  }
}

// An object's common symbols are in no section until they are linked.
void add_commons(const elf::File& object, ImageRegions& image) {
  Part commons = {.name = "(common)", .section = elf::kCommon, .rights = PF_R | PF_W};
  for (size_t i = object.first_global(); i < object.symbols().size(); ++i) {
    if (object.symbols()[i].st_shndx == elf::kCommon) commons.size += object.symbols()[i].st_size;
  }
  add_part(image, Region::bss, std::move(commons));
}

void add_segments(const elf::File& file, ImageRegions& image) {
  for (size_t i = 0; i < file.segments().size(); ++i) {
    const elf::ProgramHeader& segment = file.segments()[i];
    if (segment.p_type != PT_LOAD) continue;
    const std::string name = fmt::format("segment {}", i);
    const uint64_t stored = std::min(segment.p_filesz, segment.p_memsz);
    const uint32_t rights = segment.p_flags & (PF_R | PF_W | PF_X);
    const Region data_region = (rights & PF_W) != 0 ? Region::data : Region::constant;
    add_part(image, (rights & PF_X) != 0 ? Region::code : data_region,
             {name, 0, segment.p_vaddr, stored, segment.p_offset, stored, rights});
    add_part(
        image, Region::bss,
        {name, 0, segment.p_vaddr + stored, segment.p_memsz - stored, segment.p_offset + stored, 0, rights});
  }
}

void sum_up(Extent& region, uint64_t address_if_empty) {
  std::ranges::stable_sort(region.parts, {}, &Part::address);
  const auto first = std::ranges::find_if(region.parts, &Part::takes_addresses);
  region.address = region.end = first == region.parts.end() ? address_if_empty : first->address;
  const std::string_view usual = region_access(region.kind);
  region.rights = PF_R | (usual[1] == 'w' ? PF_W : 0) | (usual[2] == 'x' ? PF_X : 0);
  for (const Part& part : region.parts) {
    if (part.takes_addresses) region.end = std::max(region.end, part.address + part.size);
    region.size += part.size;
    region.file_size += part.file_size;
    region.rights |= part.rights;
  }
}

bool is_referred_to(const elf::File& object, uint32_t section) {
  const elf::Table<elf::Symbol>& symbols = object.symbols();
  for (size_t i = 0; i < symbols.size(); ++i) {
    if (symbols[i].st_shndx == section && ELF64_ST_TYPE(symbols[i].st_info) != STT_SECTION) return true;
  }
  // GNU as leaves no symbol for a .L label, only relocations against its section.
  for (const elf::SectionHeader& header : object.sections()) {
    if (header.sh_type != (object.target().uses_rela ? SHT_RELA : SHT_REL)) continue;
    if ((object.section(header.sh_info).sh_flags & SHF_ALLOC) == 0) continue;
    const elf::Table<elf::Relocation> relocations = object.relocations(header);
    for (size_t i = 0; i < relocations.size(); ++i) {
      const uint32_t symbol = relocations[i].symbol;
      if (symbol < symbols.size() && symbols[symbol].st_shndx == section) return true;
    }
  }
  return false;
}

}  // namespace

const Extent* ImageRegions::region_at(uint64_t address) const {
  for (const Extent& region : regions) {
    if (std::ranges::any_of(region.parts, [&](const Part& part) { return part.holds(address); }))
      return &region;
  }
  return nullptr;
}

const Part* ImageRegions::part_at(uint64_t address) const {
  const Extent* region = region_at(address);
  if (region == nullptr) return nullptr;
  return &*std::ranges::find_if(region->parts, [&](const Part& part) { return part.holds(address); });
}

ImageRegions read_regions(const elf::File& file) {
  ImageRegions image;
  if (file.sections().empty()) {
    add_segments(file, image);
  } else {
    add_sections(file, image);
  }

  const bool is_object = file.header().e_type == ET_REL;
  if (is_object) add_commons(file, image);
  uint64_t end = 0;
  for (const Region kind : kRegions) {
    Extent& region = image.regions[index_of(kind)];
    region.kind = kind;
    if (kind == Region::heap) end = align_up(end, kPageSize);
    sum_up(region, is_object || kind == Region::stack ? 0 : end);
    end = std::max(end, region.end);
  }

  Extent& stack = image.regions[index_of(Region::stack)];
  for (const elf::ProgramHeader& segment : file.segments()) {
    if (segment.p_type != PT_GNU_STACK) continue;
    stack.size = segment.p_memsz;
    stack.rights |= segment.p_flags & PF_X;
  }
  return image;
}

bool is_stack_reservation(const elf::File& object, uint32_t section) {
  const elf::SectionHeader& header = object.section(section);
  return header.sh_type == SHT_NOBITS && object.section_name(header) == ".stack" &&
         !is_referred_to(object, section);
}

uint32_t rights_of_section(uint64_t flags) {
  return PF_R | ((flags & SHF_WRITE) != 0 ? PF_W : 0) | ((flags & SHF_EXECINSTR) != 0 ? PF_X : 0);
}

std::string format_rights(uint32_t rights) {
  return {(rights & PF_R) != 0 ? 'r' : '-', (rights & PF_W) != 0 ? 'w' : '-',
          (rights & PF_X) != 0 ? 'x' : '-'};
}

}  // namespace wick
