#pragma once

#include <array>
#include <string>
#include <vector>

#include "common/elf_file.h"
#include "common/ids.h"
#include "common/region.h"

namespace wick {

// The six regions of an ELF image or object from any toolchain. In an object every address is zero.
struct ImageRegions {
  // A section; in an image with no section headers, the stored or the zeroed part of a segment.
  struct Part {
    std::string name;
    uint32_t section = 0;  // its index in the file; 0 for part of a segment; elf::kCommon
    uint64_t address = 0;
    uint64_t size = 0;
    uint64_t file_offset = 0;
    uint64_t file_size = 0;
    uint32_t rights = 0;  // PF_R, PF_W and PF_X
    // An image's zeroed thread-local data has a size, but its addresses belong to whatever follows.
    bool takes_addresses = true;

    bool holds(uint64_t at) const { return takes_addresses && at - address < size; }
  };

  struct Extent {
    Region kind = Region::code;
    uint64_t address = 0;  // of an empty region, the end of the one before; of the stack, zero
    uint64_t end = 0;
    uint64_t size = 0;  // the sum of its parts; of the stack, the reservation
    uint64_t file_size = 0;
    uint32_t rights = 0;      // the region's usual rights and those of any part
    std::vector<Part> parts;  // in address order
  };

  const Extent& operator[](Region region) const { return regions[index_of(region)]; }
  // Null if no part holds the address. Heap and stack are the loader's, so they are never the answer.
  const Extent* region_at(uint64_t address) const;
  const Part* part_at(uint64_t address) const;

  std::array<Extent, std::size(kRegions)> regions;
  std::vector<Part> tables;  // notes and dynamic tables that precede the code and belong to no region
};

// Throws Error if the file is damaged.
ImageRegions read_regions(const elf::File& file);

// Whether an object's section is a `.stack` that only asks for room: it has no bytes and nothing refers to
// it.
bool is_stack_reservation(const elf::File& object, uint32_t section);

// The PF_ rights that a loaded section's SHF_ flags ask for.
uint32_t rights_of_section(uint64_t flags);

// "r-x" and so on.
std::string format_rights(uint32_t rights);

}  // namespace wick
