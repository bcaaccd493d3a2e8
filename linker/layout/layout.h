#pragma once

#include "linker/layout/planner.h"

namespace wick::ld {

// Where an input section went. One that is not kept is at address zero.
struct Placement {
  uint64_t address = 0;
  uint32_t merged = 0;  // for strings that moved to a pool, 1 + their index in MergedStrings
  uint16_t output_index = SHN_ABS;
  bool is_kept = false;
};

// Where everything lies, in memory and in the file.
struct Layout {
  const OutputSection* find_section(std::string_view name) const;
  // Zeros if there is none.
  elf::ProgramHeader find_segment(uint32_t type) const;
  // The index of the section that an address lies in, or follows.
  uint16_t index_near(uint64_t address) const;

  std::vector<OutputSection> sections;
  std::optional<uint64_t> headers_address;
  std::vector<elf::ProgramHeader> segments;
  IdVector<ObjectId, std::vector<Placement>> placements;  // by input section
  uint64_t file_size = 0;                                 // up to the end of the last of `sections`
};

// Such a section gets its place in the file only when its bytes have been made. `Section` has a name, type
// and flags.
template <class Section>
bool is_to_compress(const Section& section, const Options& options) {
  return options.compresses_debug_sections && section.name.starts_with(".debug") &&
         section.type != SHT_NOBITS && (section.flags & SHF_ALLOC) == 0;
}

uint64_t page_size_of(const Target& target, const Options& options);

// Of the ELF header and the program headers that the plan's present addresses call for.
uint64_t headers_size(const Plan& plan, const Target& target, const Options& options);

// Gives a plan segments and file offsets. Throws Error.
Layout lay_out(const Modules& modules, Plan plan, const Options& options, Diagnostics& diagnostics);

}  // namespace wick::ld
