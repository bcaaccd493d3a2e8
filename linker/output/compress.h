#pragma once

#include "linker/output/image.h"

namespace wick::ld {

// The contents of a section with SHF_COMPRESSED, made from blocks that cover the section in order.
Bytes compress_section(const Target& target, uint64_t alignment, std::span<const Block> blocks,
                       const Workers& workers, std::vector<RelocationFailure>& failures);

}  // namespace wick::ld
