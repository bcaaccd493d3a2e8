#include "common/elf_inflate.h"

#include <zlib.h>

#include <algorithm>

#include "common/error.h"

namespace wick::elf {

Inflated inflate(const File& file, const SectionHeader& section) {
  constexpr uint64_t kBestRatio = 1032;
  const ByteView stored = file.contents(section);
  const size_t header_size = record_size<CompressionHeader>(file.target());
  if (stored.size() < header_size) file.fail_as_damaged("a compressed section has no header");
  const auto header = load_record<CompressionHeader>(file.target(), stored.data());
  if (header.ch_type != ELFCOMPRESS_ZLIB) {
    throw Error("'{}' has the section '{}', and wick does not support any compression but zlib (-gz=zlib)",
                file.name(), file.section_name(section));
  }
  const ByteView packed = stored.subspan(header_size);
  uLongf size = std::min(header.ch_size, packed.size() * kBestRatio);
  Bytes bytes(size);
  if (uncompress(bytes.data(), &size, packed.data(), packed.size()) != Z_OK || size != header.ch_size)
    file.fail_as_damaged(fmt::format("'{}' cannot be uncompressed", file.section_name(section)));
  return {std::move(bytes), header.ch_addralign};
}

}  // namespace wick::elf
