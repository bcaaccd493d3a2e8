#pragma once

#include "common/elf_file.h"

namespace wick::elf {

struct Inflated {
  Bytes bytes;
  uint64_t alignment;
};

// What a section with SHF_COMPRESSED holds. Throws Error.
Inflated inflate(const File& file, const SectionHeader& section);

}  // namespace wick::elf
