#include "linker/output/image.h"

#include <xxhash.h>

#include <algorithm>

#include "common/error.h"
#include "common/fuzzing.h"
#include "common/size.h"
#include "linker/machine/machine.h"
#include "linker/output/compress.h"
#include "linker/output/image_symbols.h"
#include "linker/shares.h"

namespace wick::ld {
namespace {

// File offsets in ELF32, and offsets of names in both classes, have 32 bits.
constexpr uint64_t kLargestImage = size_limit(UINT32_MAX);

// The image's section headers, as they accumulate.
struct SectionTable {
  std::vector<elf::SectionHeader> headers = {{}};
  elf::StringTable names;

  void add(std::string_view name, elf::SectionHeader header) {
    header.sh_name = names.add(name);
    headers.push_back(header);
  }

  // Puts the section at the end of the image, and returns its offset.
  uint64_t append(Image& image, std::string_view name, elf::SectionHeader header) {
    header.sh_offset = align_up(image.size, header.sh_addralign);
    image.size = header.sh_offset + header.sh_size;
    add(name, header);
    return header.sh_offset;
  }
};

void add_bytes(Image& image, uint64_t offset, Bytes bytes) {
  const uint64_t size = bytes.size();
  image.blocks.push_back(
      {offset, size, [bytes = std::move(bytes)](uint8_t* to, auto&) { copy_bytes(bytes, to); }});
}

template <class Record>
void append_records(Bytes& bytes, const Target& target, const std::vector<Record>& records) {
  const size_t start = bytes.size();
  bytes.resize(start + records.size() * elf::record_size<Record>(target));
  uint8_t* to = bytes.data() + start;
  for (const Record& record : records) to = elf::store_record(target, to, record);
}

// Part of an output section.
struct Stretch {
  void pad(uint8_t* block, uint64_t from, uint64_t to) const {
    if (section.fill.empty()) return void(std::fill(block + (from - start), block + (to - start), padding));
    for (uint64_t at = from; at < to; ++at)
      block[at - start] = section.fill[(at - from) % section.fill.size()];
  }

  void operator()(uint8_t* block, std::vector<RelocationFailure>& failures) const {
    uint64_t filled = start;
    for (const Piece& piece : pieces) {
      pad(block, filled, piece.offset);
      write_piece(program, piece, block + (piece.offset - start), failures);
      filled = piece.offset + piece.size;
    }
    pad(block, filled, end);
    for (const auto& [offset, bytes] : section.literals) {
      if (offset >= start && offset < end) copy_bytes(bytes, block + (offset - start));
    }
  }

  const Program& program;
  const OutputSection& section;
  std::span<const Piece> pieces;
  uint64_t start;
  uint64_t end;
  uint8_t padding;
};

// Each block begins where the one before ended, and so holds the padding before its first piece.
void plan_contents(const Program& program, const OutputSection& section, std::vector<Block>& blocks) {
  const uint8_t padding = section.region() == Region::code ? machine_of(program.target()).code_padding : 0;
  uint64_t start = 0;
  size_t first = 0;
  const auto add_block = [&](size_t next, uint64_t end) {
    blocks.push_back({section.file_offset + start, end - start,
                      Stretch{program, section, std::span(section.pieces).subspan(first, next - first), start,
                              end, padding}});
    start = end;
    first = next;
  };
  for (size_t next = 1; next < section.pieces.size(); ++next) {
    const uint64_t end = section.pieces[next - 1].offset + section.pieces[next - 1].size;
    if (end - start >= Block::kUsualSize) add_block(next, end);
  }
  add_block(section.pieces.size(), section.size);
}

// One that holds nothing but one kind of the linker's tables says what that table would.
elf::SectionHeader header_of(const Program& program, const OutputSection& section) {
  elf::SectionHeader header = {.sh_type = section.type == SHT_NULL ? SHT_PROGBITS : section.type,
                               .sh_flags = section.flags,
                               .sh_addr = section.address,
                               .sh_offset = section.file_offset,
                               .sh_size = section.size,
                               .sh_addralign = section.alignment};
  if (section.type >= SHT_INIT_ARRAY && section.type <= SHT_PREINIT_ARRAY)
    header.sh_entsize = program.target().address_size;
  const auto is_table = [&](const Piece& piece) {
    return piece.object == program.tables.object() &&
           program.tables.header(static_cast<TableId>(piece.section)).name == section.name;
  };
  if (section.pieces.empty() || !std::ranges::all_of(section.pieces, is_table)) return header;
  const Tables::Header& table = program.tables.header(static_cast<TableId>(section.pieces.front().section));
  if (!section.is_loaded()) header.sh_flags |= table.flags;
  if ((table.flags & SHF_LINK_ORDER) != 0) {  // it describes the code
    const auto& sections = program.layout.sections;
    const auto code = std::ranges::find_if(
        sections, [](const OutputSection& own) { return own.size != 0 && own.region() == Region::code; });
    if (code != sections.end()) header.sh_flags |= SHF_LINK_ORDER, header.sh_link = code->index;
  }
  header.sh_entsize = table.entry_size;
  header.sh_info = table.info;
  if (table.link != TableId::none)
    header.sh_link = program.layout.placements[program.tables.object()][index_of(table.link)].output_index;
  return header;
}

void plan_compressed(const Program& program, const OutputSection& section, const Workers& workers,
                     SectionTable& table, Image& image) {
  std::vector<Block> blocks;
  plan_contents(program, section, blocks);
  Bytes bytes = compress_section(program.target(), section.alignment, blocks, workers, image.failures);
  elf::SectionHeader header = header_of(program, section);
  header.sh_flags |= SHF_COMPRESSED;
  header.sh_size = bytes.size();
  header.sh_addralign = program.target().address_size;
  add_bytes(image, table.append(image, section.name, header), std::move(bytes));
}

// Where the bytes of the build id lie, if the linker has to work them out.
std::optional<uint64_t> find_build_id(const Program& program) {
  const Placement& placement = program.layout.placements[program.tables.object()][index_of(program.build_id)];
  if (!placement.is_kept || !program.options.build_id.given.empty()) return std::nullopt;
  const auto section =
      std::ranges::find(program.layout.sections, placement.output_index, &OutputSection::index);
  if (!section->is_stored() || is_to_compress(*section, program.options)) return std::nullopt;
  return section->file_offset + (placement.address - section->address) +
         program.tables.size(program.build_id) - program.options.build_id.size;
}

Shares collect_shares(const Program& program) {
  Shares shares;
  for (const Object& object : program.modules->objects) shares.objects.push_back(object.name());
  for (const OutputSection& section : program.layout.sections) {
    const size_t first = shares.memory.size();
    for (const Piece& piece : section.pieces) {
      if (!section.takes_memory() || piece.size == 0) continue;
      const Shares::Share share = {index_of(piece.object), section.address + piece.offset, piece.size};
      Shares::Share* const last = shares.memory.size() > first ? &shares.memory.back() : nullptr;
      if (last != nullptr && last->object == share.object && last->address + last->size == share.address) {
        last->size += share.size;
      } else {
        shares.memory.push_back(share);
      }
    }
  }
  const auto by_address = &Shares::Share::address;
  if (!std::ranges::is_sorted(shares.memory, {}, by_address))
    std::ranges::sort(shares.memory, {}, by_address);
  for (const Object& object : program.modules->objects) {
    if (object.stack_reservation != 0)
      shares.stack.push_back({index_of(program.modules->objects.id_of(object)), 0, object.stack_reservation});
  }
  // The object of the linker's tables is the last, and often has none.
  if (std::ranges::count(shares.memory, shares.objects.size() - 1, &Shares::Share::object) == 0)
    shares.objects.pop_back();
  return shares;
}

void plan_shares(const Program& program, SectionTable& table, Image& image) {
  Bytes bytes = write_shares(collect_shares(program));
  const uint64_t offset = table.append(image, Shares::kSectionName,
                                       {.sh_type = SHT_PROGBITS, .sh_size = bytes.size(), .sh_addralign = 1});
  add_bytes(image, offset, std::move(bytes));
}

void plan_symbols(const Program& program, const Workers& workers, SectionTable& table, Image& image) {
  const ImageSymbols symbols(program, workers);
  const uint64_t entry_size = elf::record_size<elf::Symbol>(program.target());
  const uint64_t symbols_offset = table.append(image, ".symtab",
                                               {.sh_type = SHT_SYMTAB,
                                                .sh_size = symbols.count() * entry_size,
                                                .sh_link = static_cast<uint32_t>(table.headers.size() + 1),
                                                .sh_info = static_cast<uint32_t>(symbols.first_global()),
                                                .sh_addralign = program.target().address_size,
                                                .sh_entsize = entry_size});
  const uint64_t names_offset = table.append(
      image, ".strtab", {.sh_type = SHT_STRTAB, .sh_size = symbols.names_size(), .sh_addralign = 1});
  symbols.plan(symbols_offset, names_offset, image.blocks);
}

void plan_headers(const Program& program, SectionTable& table, Image& image) {
  const Target& target = program.target();
  const uint64_t names_offset = table.append(image, ".shstrtab", {.sh_type = SHT_STRTAB, .sh_addralign = 1});
  Bytes tail(table.names.bytes().begin(), table.names.bytes().end());
  table.headers.back().sh_size = tail.size();

  elf::Header header = elf::make_header(target, program.options.is_position_independent() ? ET_DYN : ET_EXEC);
  if (std::ranges::any_of(program.modules->objects, &Object::uses_gnu_symbols))
    header.e_ident[EI_OSABI] = ELFOSABI_GNU;
  if (program.backend) header.e_flags = program.backend->header_flags();
  header.e_entry = program.entry_address;
  header.e_phoff = header.e_ehsize;
  header.e_phnum = program.layout.segments.size();
  header.e_shoff = align_up(names_offset + tail.size(), target.address_size);
  header.e_shnum = table.headers.size();
  header.e_shstrndx = table.headers.size() - 1;

  tail.resize(header.e_shoff - names_offset);
  append_records(tail, target, table.headers);
  image.size = names_offset + tail.size();
  add_bytes(image, names_offset, std::move(tail));

  Bytes head;
  append_records(head, target, std::vector{header});
  append_records(head, target, program.layout.segments);
  add_bytes(image, 0, std::move(head));
}

// `make` fills a block and gives its bytes; `patch` writes some bytes over what is there. The build id is a
// hash of the blocks' hashes, each taken while its block is in the cache.
template <class Make, class Patch>
std::vector<RelocationFailure> write_blocks(const Image& image, const Workers& workers, const Make& make,
                                            const Patch& patch) {
  std::vector<std::vector<RelocationFailure>> by_block(image.blocks.size());
  std::vector<XXH128_hash_t> hashes(image.blocks.size());
  workers.run(image.blocks.size(), [&](size_t i, unsigned thread) {
    const ByteView bytes = make(image.blocks[i], by_block[i], thread);
    if (image.build_id_offset) hashes[i] = XXH3_128bits(bytes.data(), bytes.size());
  });
  if (image.build_id_offset) {
    Bytes id;
    while (id.size() < image.build_id_size)
      append_value(id, XXH3_128bits_withSeed(hashes.data(), hashes.size() * sizeof(hashes[0]), id.size()));
    patch(*image.build_id_offset, ByteView(id).first(image.build_id_size));
  }
  std::vector<RelocationFailure> failures = image.failures;
  for (const auto& some : by_block) failures.insert(failures.end(), some.begin(), some.end());
  return failures;
}

}  // namespace

Image plan_image(const Program& program, Options::Strip strip, const Workers& workers) {
  Image image = {program.layout.file_size, {}, find_build_id(program), program.options.build_id.size};
  SectionTable table;
  for (const OutputSection& section : program.layout.sections) {
    if (section.size == 0) continue;
    if (is_to_compress(section, program.options)) {
      plan_compressed(program, section, workers, table, image);
    } else {
      table.add(section.name, header_of(program, section));
      if (section.is_stored()) plan_contents(program, section, image.blocks);
    }
  }
  if (strip != Options::Strip::all) {
    plan_shares(program, table, image);
    plan_symbols(program, workers, table, image);
  }
  plan_headers(program, table, image);
  if (image.size > kLargestImage)
    throw Error("the image would take {}; the limit is {}", format_size(image.size),
                format_size(kLargestImage + 1));
  return image;
}

std::vector<RelocationFailure> write_image(const Image& image, Bytes& bytes, const Workers& workers) {
  bytes.assign(image.size, 0);
  return write_blocks(
      image, workers,
      [&](const Block& block, auto& failures, unsigned) {
        block.fill(bytes.data() + block.offset, failures);
        return ByteView(bytes).subspan(block.offset, block.size);
      },
      [&](uint64_t offset, ByteView patch) { copy_bytes(patch, bytes.data() + offset); });
}

std::vector<RelocationFailure> write_image(const Image& image, OutputFile& file, const Workers& workers) {
  if (image.size <= Block::kUsualSize || !file.can_seek()) {
    Bytes bytes;
    std::vector<RelocationFailure> failures = write_image(image, bytes, workers);
    if (failures.empty()) file.write(bytes);
    return failures;
  }
  file.set_size(image.size);
  std::vector<Bytes> buffers(workers.count());
  return write_blocks(
      image, workers,
      [&](const Block& block, auto& failures, unsigned thread) {
        Bytes& buffer = buffers[thread];
        if (buffer.size() < block.size) buffer.resize(block.size);
        block.fill(buffer.data(), failures);
        file.write_at(block.offset, ByteView(buffer).first(block.size));
        return ByteView(buffer).first(block.size);
      },
      [&](uint64_t offset, ByteView patch) { file.write_at(offset, patch); });
}

}  // namespace wick::ld
