// An image is planned as blocks: runs of the file, each small enough to stay in the cache, that can be made
// independently of each other. A thread makes a block in its own buffer and hands it to the kernel in one
// write, so the image is never in memory as a whole, and no page of it costs a fault.
#pragma once

#include <functional>

#include "common/output_file.h"
#include "linker/link.h"
#include "linker/output/relocate.h"
#include "linker/workers.h"

namespace wick::ld {

struct Block {
  // A block ends at the first boundary between inputs past this size.
  static constexpr uint64_t kUsualSize = 256 << 10;

  uint64_t offset;
  uint64_t size;
  // Writes every byte of the block.
  std::function<void(uint8_t* to, std::vector<RelocationFailure>& failures)> fill;
};

// Refers to the program that it was planned from. What no block covers is zero.
struct Image {
  uint64_t size = 0;
  std::vector<Block> blocks;
  std::optional<uint64_t> build_id_offset;
  size_t build_id_size = 0;
  std::vector<RelocationFailure> failures;  // in the compressed sections, which are made as they are planned
};

// Throws Error if the file would be too large.
Image plan_image(const Program& program, Options::Strip strip, const Workers& workers);

// Each makes all the blocks, and returns the relocations that failed.
std::vector<RelocationFailure> write_image(const Image& image, Bytes& bytes, const Workers& workers);
std::vector<RelocationFailure> write_image(const Image& image, OutputFile& file, const Workers& workers);

}  // namespace wick::ld
