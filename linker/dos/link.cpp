#include "linker/dos/link.h"

#include <algorithm>

#include "common/error.h"
#include "common/field.h"
#include "common/text.h"
#include "linker/dos/description.h"
#include "linker/dos/segments.h"
#include "linker/symbols/conventions.h"
#include "linker/symbols/undefined.h"

namespace wick::ld {
namespace {

using Combine = ModuleNote::Combine;
using Kind = dos::Executable::Kind;
using Place = DosLayout::Place;
using Segment = DosLayout::Segment;

// Clears ax, bx, cx, dx, si, di and bp. The last byte begins a far jump.
constexpr std::string_view kStartUp = "\x31\xc0\x31\xdb\x31\xc9\x31\xd2\x31\xf6\x31\xff\x31\xed\xea";

bool is_of_segment(const elf::Relocation& relocation) {
  return relocation.type == dos::kFrameRelocation || relocation.type == dos::kSegmentRelocation;
}

// Calls `visit(id, section, relocation)` for those of the loaded sections.
template <class Visit>
void visit_relocations(const Objects& objects, Visit visit) {
  for (const Object& object : objects) {
    for (uint32_t i = 0; i < object.sections.size(); ++i) {
      const InputSection& section = object.sections[i];
      for (size_t n = 0; section.is_loaded() && n < section.relocations.size(); ++n)
        visit(objects.id_of(object), i, section.relocations[n]);
    }
  }
}

void check_inputs(const Modules& modules, const Options& options) {
  const auto own =
      std::ranges::find_if(modules.objects, [](const Object& each) { return !each.note.segments.empty(); });
  for (const Object& object : modules.objects) {
    if (!object.note.segments.empty() ||
        std::ranges::none_of(object.sections, [](const InputSection& section) {
          return section.is_loaded() && section.size != 0;
        }))
      continue;
    if (object.origin == Object::Origin::bundled)
      throw Error("'{}' is a 16-bit program, and '{}' is provided only for 32 and 64 bits", own->name(),
                  object.taken_for);
    throw Error("'{}' is for 16 bits and '{}' is not; a file with no .MODEL can say so with .8086",
                own->name(), object.name());
  }
  const std::pair<bool, std::string_view> flags[] = {
      {options.is_position_independent(), "-shared and -pie are"},
      {options.planner != nullptr, "scripts and addresses of sections are"},
      {options.base_address.has_value(), "a base address is"},
      {options.collects_sections, "--gc-sections is"},
      {options.compresses_debug_sections, "--compress-debug-sections is"},
      {!options.aliases.empty(), "--defsym is"},
      {options.stack_size != 0, "-z stack-size is"}};
  for (const auto& [is_given, what] : flags) {
    if (is_given) throw Error("{} not supported for a DOS program", what);
  }
}

class DosLinker {
 public:
  DosLinker(Resolver& resolver, const Options& options, Diagnostics& diagnostics)
      : resolver_(resolver),
        objects_(resolver.modules().objects),
        symbols_(resolver.modules().symbols),
        options_(options),
        diagnostics_(diagnostics) {}

  std::optional<dos::Executable> link() {
    const size_t earlier_errors = diagnostics_.error_count();
    const GlobalId entry = find_entry();
    check_inputs(resolver_.modules(), options_);
    symbols_.allocate_commons(objects_);
    report_undefined(resolver_, find_undefined(), diagnostics_);
    check_conventions(resolver_.modules(), diagnostics_);
    if (diagnostics_.error_count() > earlier_errors) return std::nullopt;
    plan_ = {.is_com = is_com(entry), .is_boot_sector = is_boot_sector(entry)};
    if (!plan_.is_com && !plan_.is_boot_sector && has_byte_offset())
      plan_.start_up_size = kStartUp.size() + sizeof(dos::FarAddress);
    layout_ = lay_out_segments(objects_, plan_, diagnostics_);
    if (diagnostics_.error_count() > earlier_errors) return std::nullopt;
    fill();
    if (plan_.is_boot_sector) {
      make_boot_sector();
    } else {
      set_entry(entry);
      if (plan_.start_up_size != 0) write_start_up();
      set_stack();
      choose_kind();
    }
    if (options_.strip != Options::Strip::all)
      executable_.description = describe_program(resolver_.modules(), layout_, plan_, options_);
    return diagnostics_.error_count() > earlier_errors ? std::nullopt : std::optional(std::move(executable_));
  }

 private:
  bool is_named(std::string_view ending) const { return to_lower(options_.output_name).ends_with(ending); }

  GlobalId find_entry() {
    std::string name = options_.entry;
    const Object* namer = nullptr;
    for (const Object& object : objects_) {
      if (!options_.entry.empty() || object.note.entry.empty()) continue;
      if (namer != nullptr)
        throw Error("both '{}' and '{}' say where the program starts; leave the label off the END of one",
                    namer->name(), object.name());
      namer = &object;
      name = object.note.entry;
    }
    const GlobalId entry = name.empty() ? GlobalId::none : resolver_.find(name, {.case_blind = true});
    if (!name.empty() && entry == GlobalId::none)
      throw Error("the entry point '{}' is not defined, or not PUBLIC", name);
    return entry;
  }

  std::vector<UndefinedUse> find_undefined() const {
    std::vector<UndefinedUse> uses;
    visit_relocations(objects_, [&](ObjectId id, uint32_t section, const elf::Relocation& relocation) {
      const elf::File& file = objects_[id].file;
      if (relocation.symbol >= file.symbols().size()) file.fail_as_damaged("a relocation names no symbol");
      const SymbolRef ref = {id, relocation.symbol};
      if (ref.symbol >= file.first_global() && !symbols_[symbols_.binding(objects_, ref)].is_in_object())
        uses.push_back({ref, section, relocation.offset});
    });
    return uses;
  }

  // A program that starts after ORG 100h and never asks for a segment can reach its data only as a .COM.
  bool is_com(GlobalId entry) const {
    if (is_named(".com") ||
        std::ranges::any_of(objects_, [](const Object& object) { return object.note.is_com; }))
      return true;
    bool has_segments = false, has_origin = false;
    visit_relocations(objects_, [&](ObjectId, uint32_t, const elf::Relocation& each) {
      has_segments |= is_of_segment(each);
    });
    for (const InputSection& section : objects_[symbols_[entry].object].sections)
      has_origin |= (section.flags & SHF_EXECINSTR) != 0 && leaves_room_for_psp(section);
    return has_origin && !has_segments;
  }

  // Its first code comes right after ORG 7C00h.
  bool is_boot_sector(GlobalId entry) const {
    if (is_named(".exe") || (entry != GlobalId::none && symbols_[entry].symbol.st_value != dos::kBootAddress))
      return false;
    return std::ranges::any_of(objects_, [](const Object& object) {
      return std::ranges::any_of(object.sections, [](const InputSection& section) {
        return (section.flags & SHF_EXECINSTR) != 0 && begins_at(section, dos::kBootAddress) &&
               section.bytes.size() > dos::kBootAddress && section.bytes[dos::kBootAddress] != 0;
      });
    });
  }

  // `mov dl, OFFSET text` counts on the 0 in dh that emu8086 starts a program with, and DOS does not.
  bool has_byte_offset() const {
    bool is_found = false;
    visit_relocations(
        objects_, [&](ObjectId, uint32_t, const elf::Relocation& each) { is_found |= each.type == R_386_8; });
    return is_found;
  }

  void write_start_up() {
    std::ranges::copy(kStartUp, executable_.bytes.begin());
    store(&executable_.bytes[kStartUp.size()], std::exchange(executable_.entry, {}));
    executable_.relocations.push_back({kStartUp.size() + sizeof(uint16_t), 0});
  }

  // The signature is added where the source leaves room for it, as emu8086 needs none.
  void make_boot_sector() {
    Bytes& disk = executable_.bytes;
    disk.erase(disk.begin(), disk.begin() + (dos::kBootAddress - dos::kLoadAddress));
    executable_.kind = Kind::boot;
    if (dos::has_boot_signature(disk)) return;
    if (disk.size() > dos::kSectorSize - 2)
      throw Error("the boot sector has {} bytes, and no 0AA55h at 7DFEh; only 510 fit before that",
                  disk.size());
    disk.resize(dos::kSectorSize - 2);
    append_bytes(disk, bytes_of("\x55\xaa"));
  }

  Place locate(SymbolRef ref) const { return layout_.locate(resolver_.modules(), ref); }

  static dos::FarAddress far_address(uint32_t frame, uint64_t address) {
    return {uint16_t(address - frame * dos::kParagraph), uint16_t(frame - dos::kLoadSegment)};
  }

  void relocate(const DosLayout::Piece& piece, const Segment& segment, const elf::Relocation& relocation) {
    const Object& object = objects_[piece.object];
    const bool is_relative = relocation.type == R_386_PC8 || relocation.type == R_386_PC16;
    const uint8_t size = relocation.type == R_386_8 || relocation.type == R_386_PC8 ? 1
                         : relocation.type == R_386_32                              ? 4
                                                                                    : 2;
    if (size == 2 && !is_relative && !is_of_segment(relocation) && relocation.type != R_386_16)
      throw Error("'{}' has a relocation of type {}, which a DOS program cannot use", object.name(),
                  relocation.type);
    if (!fits_within(relocation.offset, size, object.sections[piece.section].bytes.size()))
      object.file.fail_as_damaged("a relocation lies outside its section");
    const uint64_t address = piece.address + relocation.offset;
    const auto fail = [&](std::string_view cause) -> Diagnostic& {
      const Sites::Site site = sites_.of_use(object, piece.section, relocation.offset);
      return diagnostics_.error(site.place, "{}", cause).note({}, "it is used in {}", site.text);
    };
    const Field field = {size, is_relative ? Field::Sign::is_signed : Field::Sign::either};
    const Place target = locate({piece.object, relocation.symbol});
    const uint32_t frame = target.segment != nullptr ? target.segment->frame() : 0;
    int64_t value = field.read(&memory_[address]);
    if (is_of_segment(relocation)) {
      const bool is_own =
          relocation.type == dos::kSegmentRelocation && target.segment != nullptr && !layout_.is_com;
      value += is_own ? target.segment->address / dos::kParagraph : frame;
      if (target.segment != nullptr && !target.segment->is_fixed() && !plan_.is_boot_sector) {
        value -= dos::kLoadSegment;
        executable_.relocations.push_back(far_address(address / dos::kParagraph, address));
        if (is_named(".com") && executable_.relocations.size() == 1)
          fail("a .COM cannot hold the number of a segment")
              .help("all its segment registers are alike, so leave this out or use cs; or link an .EXE");
      }
    } else if (is_relative) {
      value += static_cast<int64_t>(target.address - address);
      if (target.segment != nullptr && frame != segment.frame()) {
        fail(fmt::format("a near jump or call cannot go from the segment '{}' to '{}'", segment.facts.name,
                         target.segment->facts.name))
            .help("declare the target FAR, or give both files the same .MODEL");
      }
    } else {
      value += static_cast<int64_t>(target.address - frame * dos::kParagraph);
    }
    if (size == 1 && !field.holds(value))
      fail(fmt::format("{} {} does not fit in a byte", is_relative ? "the distance" : "the offset", value));
    field.write(&memory_[address], value);
  }

  void fill() {
    memory_.resize(layout_.end);
    uint32_t stored_end = dos::kLoadAddress;
    for (const Segment& segment : layout_.segments) {
      if (!segment.is_stored || segment.is_fixed()) continue;
      stored_end = std::max(stored_end, segment.end());
      for (const DosLayout::Piece& piece : segment.pieces) {
        const InputSection& section = objects_[piece.object].sections[piece.section];
        // In a COMMON segment, what one file leaves open keeps the value that another gives it.
        for (size_t i = 0; i < section.bytes.size(); ++i) {
          if (section.bytes[i] != 0) memory_[piece.address + i] = section.bytes[i];
        }
        for (size_t i = 0; i < section.relocations.size(); ++i)
          relocate(piece, segment, section.relocations[i]);
      }
    }
    if (executable_.relocations.size() > UINT16_MAX)
      throw Error("an .EXE holds at most {} segment numbers", UINT16_MAX);
    executable_.bytes.assign(memory_.begin() + dos::kLoadAddress, memory_.begin() + stored_end);
    const uint32_t end =
        layout_.is_com ? dos::kPspSegment * dos::kParagraph + dos::kSegmentSize : layout_.end;
    executable_.least_extra =
        (align_up(end, dos::kParagraph) - align_up(stored_end, dos::kParagraph)) / dos::kParagraph;
  }

  // With no label after END, the program starts at its first code.
  void set_entry(GlobalId entry) {
    Place start =
        entry != GlobalId::none ? layout_.locate(symbols_[entry].object, symbols_[entry].symbol) : Place{};
    for (const Segment& segment : layout_.segments) {
      if (entry != GlobalId::none || start.segment != nullptr || (segment.flags & SHF_EXECINSTR) == 0 ||
          segment.pieces.empty())
        continue;
      const DosLayout::Piece& first = segment.pieces.front();
      const uint32_t skipped =
          leaves_room_for_psp(objects_[first.object].sections[first.section]) ? dos::kPspSize : 0;
      if (segment.size > skipped) start = {&segment, segment.address + skipped};
    }
    if (start.segment == nullptr || start.segment->is_fixed())
      throw Error("the program has no code to start at");
    executable_.entry = far_address(start.segment->frame(), start.address);
  }

  void set_stack() {
    if (layout_.is_com) {
      executable_.stack =
          far_address(dos::kPspSegment, dos::kPspSegment * dos::kParagraph + dos::kSegmentSize - 2);
      return;
    }
    for (const Segment& segment : layout_.segments) {
      if (segment.facts.combine == Combine::stack && segment.size != 0)
        executable_.stack = far_address(segment.address / dos::kParagraph, align_down(segment.end(), 2));
    }
    if (executable_.stack != dos::FarAddress{}) return;
    // The stack is then the top of the 64K that begin with the program, or else of the next.
    const uint32_t size = layout_.end - dos::kLoadAddress;
    constexpr uint32_t kLeastRoom = 4096;
    if (size + kLeastRoom <= dos::kSegmentSize) return;
    executable_.stack = far_address(align_up(layout_.end, dos::kParagraph) / dos::kParagraph,
                                    align_up(layout_.end, dos::kParagraph) + kLeastRoom);
    executable_.least_extra += kLeastRoom / dos::kParagraph;
  }

  // What is laid out as a .COM but needs a header gets one, which sets the registers as a .COM has them.
  void choose_kind() {
    const bool starts_first = executable_.entry.offset == dos::kPspSize;
    if (is_named(".com") && !starts_first)
      diagnostics_
          .error({}, "a .COM starts at offset 100h, and this program's entry is at {:X}h",
                 executable_.entry.offset)
          .help("put the entry label, or a jump to it, right after ORG 100h; or link an .EXE");
    const bool is_plain =
        layout_.is_com && starts_first && executable_.relocations.empty() && !is_named(".exe");
    executable_.kind = is_plain ? Kind::com : Kind::exe;
  }

  Resolver& resolver_;
  Objects& objects_;
  Symbols& symbols_;
  const Options& options_;
  Diagnostics& diagnostics_;
  Sites sites_;
  DosPlan plan_;
  DosLayout layout_;
  Bytes memory_;  // from address 0
  dos::Executable executable_;
};

}  // namespace

bool is_for_dos(const Modules& modules) {
  return std::ranges::any_of(modules.objects,
                             [](const Object& object) { return !object.note.segments.empty(); });
}

std::optional<dos::Executable> link_for_dos(Resolver& resolver, const Options& options,
                                            Diagnostics& diagnostics) {
  return DosLinker(resolver, options, diagnostics).link();
}

}  // namespace wick::ld
