// Each block is deflated alone and ends on a byte, so the threads' results join into one zlib stream.
#include "linker/output/compress.h"

#include <zlib.h>

#include <new>

#include "common/error.h"
#include "common/size.h"

namespace wick::ld {
namespace {

struct Deflated {
  Bytes bytes;
  uLong checksum = 0;
  std::vector<RelocationFailure> failures;
};

Deflated deflate_block(const Block& block) {
  constexpr int kUsualMemory = 8;
  constexpr size_t kRoomToFlush = 16;
  Deflated result;
  Bytes plain(block.size);
  block.fill(plain.data(), result.failures);
  result.checksum = adler32(1, plain.data(), plain.size());

  Bytes packed(compressBound(plain.size()) + kRoomToFlush);
  z_stream stream = {.next_in = plain.data(),
                     .avail_in = static_cast<uInt>(plain.size()),
                     .next_out = packed.data(),
                     .avail_out = static_cast<uInt>(packed.size())};
  if (deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, -MAX_WBITS, kUsualMemory, Z_DEFAULT_STRATEGY) != Z_OK)
    throw std::bad_alloc();
  deflate(&stream, Z_SYNC_FLUSH);
  deflateEnd(&stream);
  result.bytes.assign(packed.data(), stream.next_out);
  return result;
}

}  // namespace

Bytes compress_section(const Target& target, uint64_t alignment, std::span<const Block> blocks,
                       const Workers& workers, std::vector<RelocationFailure>& failures) {
  constexpr uint8_t kStreamHeader[] = {0x78, 0x01};
  constexpr uint8_t kEmptyLastBlock[] = {0x03, 0x00};
  uint64_t size = 0;
  for (const Block& block : blocks) size += block.size;
  if (size > INT32_MAX) {
    throw Error("a debugging section has {}; the limit for compressing one is {}", format_size(size),
                format_size(INT32_MAX + uint64_t{1}));
  }
  std::vector<Deflated> parts(blocks.size());
  workers.run(blocks.size(), [&](size_t i, unsigned) { parts[i] = deflate_block(blocks[i]); });

  Bytes bytes(elf::record_size<elf::CompressionHeader>(target));
  elf::store_record(target, bytes.data(), elf::CompressionHeader{ELFCOMPRESS_ZLIB, 0, size, alignment});
  append_value(bytes, kStreamHeader);
  uLong checksum = 1;
  for (size_t i = 0; i < parts.size(); ++i) {
    const Deflated part = std::move(parts[i]);
    append_bytes(bytes, part.bytes);
    checksum = adler32_combine(checksum, part.checksum, static_cast<z_off_t>(blocks[i].size));
    failures.insert(failures.end(), part.failures.begin(), part.failures.end());
  }
  append_value(bytes, kEmptyLastBlock);
  append_value(bytes, __builtin_bswap32(checksum));
  return bytes;
}

}  // namespace wick::ld
