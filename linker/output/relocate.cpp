#include "linker/output/relocate.h"

#include <algorithm>

#include "common/error.h"

namespace wick::ld {
namespace {

using Aim = RelocationKind::Aim;
using Base = RelocationKind::Base;

// Applies the relocations of one input section to its copy.
class Relocator {
 public:
  Relocator(const Program& program, const Piece& piece, uint8_t* copy,
            std::vector<RelocationFailure>& failures)
      : program_(program),
        piece_(piece),
        object_(program.modules->objects[piece.object]),
        section_(object_.sections[piece.section]),
        bindings_(program.modules->symbols.bindings(piece.object)),
        address_(program.layout.placements[piece.object][piece.section].address),
        copy_(copy),
        failures_(failures) {}

  // Nearly all of a link's relocations are an ordinary symbol's address in four or eight bytes. This loop
  // does those with what it has in registers, and leaves anything else, damage included, to apply_one().
  template <const Target& kLike>
  void apply(const Run& run) {
    const Relocations relocations = section_.relocations;
    const RelocationKinds& kinds = program_.decider.kinds();
    const uint8_t* const symbols = object_.symbol_records;
    const uint32_t first_global = object_.file.first_global();
    const std::span<const GlobalId> bindings = bindings_;
    const Traits* const traits = program_.decider.traits().data();
    const uint64_t* const addresses = &program_.addresses[GlobalId::none];
    const Placement* const placements = program_.layout.placements[piece_.object].data();
    const bool is_loaded = section_.is_loaded();
    const int64_t dropped_value = tombstone(section_);
    uint8_t* const copy = copy_ + run.shift;
    const uint64_t start = address_ + run.shift;
    const uint64_t end = run.end_offset;

    const auto apply_simple = [&](const elf::Relocation& relocation) {
      const RelocationKind kind = kinds[relocation.type];
      const bool is_relative = kind.base == Base::place;
      if (kind.aim > Aim::call || kind.base == Base::table) return false;
      if (kind.field.size < 4 || !kind.field.is_whole() ||
          !fits_within(relocation.offset, kind.field.size, end))
        return false;
      uint8_t* const at = copy + relocation.offset;
      uint64_t value = kLike.uses_rela ? relocation.addend : load<int32_t>(at);
      if (relocation.symbol >= first_global) {
        if (relocation.symbol - first_global >= bindings.size()) return false;
        const uint32_t global = index_of(bindings[relocation.symbol - first_global]);
        if (!traits[global].is_ordinary()) return false;
        value += addresses[global];
      } else {
        const auto symbol = elf::load_record<elf::Symbol>(
            kLike, symbols + relocation.symbol * elf::record_size<elf::Symbol>(kLike));
        if (symbol.st_shndx >= elf::kFirstSpecial || ELF64_ST_TYPE(symbol.st_info) == STT_GNU_IFUNC)
          return false;
        const Placement& placement = placements[symbol.st_shndx];
        if (!placement.is_kept) {
          if (is_loaded || is_relative || symbol.st_shndx == SHN_UNDEF) return false;
          value = dropped_value;
        } else if (placement.merged == 0) {
          value += placement.address + symbol.st_value;
        } else if (is_listed(symbol)) {
          value += program_.strings.address_of(placement, symbol.st_value);
        } else {
          value = program_.strings.address_of(placement, symbol.st_value + value);
        }
      }
      if (is_relative) value -= start + relocation.offset;
      if (kLike.is_64_bit() && kind.field.size == 8) return store(at, value), true;
      const uint64_t bias = kind.field.sign == Field::Sign::is_signed ? uint64_t{1} << 31 : 0;
      if (kLike.is_64_bit() && (value + bias) >> 32 != 0) return false;
      return store(at, static_cast<uint32_t>(value)), true;
    };
    const StringUse strings = find_string_use(run);
    for (uint32_t i = run.first; i < run.end; ++i) {
      if (strings.starts != nullptr && (i = apply_to_strings<kLike>(run, i, strings)) == run.end) break;
      fetch_ahead(relocations.data() + i * elf::record_size<elf::Relocation>(kLike) + kReadAhead);
      if (!apply_simple(relocations.at<kLike>(i)) && apply_one(run, i)) ++i;
    }
  }

 private:
  // Most of the relocations of debugging information are alike: an offset in the object's .debug_str.
  struct StringUse {
    const StringStarts* starts = nullptr;
    uint32_t symbol = 0;
    uint32_t type = 0;
  };

  StringUse find_string_use(const Run& run) const {
    constexpr uint32_t kSampleSize = 16;
    thread_local StringStarts starts;
    if (section_.is_loaded() || run.end - run.first < kSampleSize) return {};
    for (uint32_t i = run.first; i < run.first + kSampleSize; ++i) {
      const elf::Relocation relocation = section_.relocations[i];
      const RelocationKind kind = program_.decider.kinds()[relocation.type];
      if (kind.aim > Aim::call || kind.base != Base::zero || kind.field.size != 4 || !kind.field.is_whole() ||
          relocation.symbol >= object_.file.first_global())
        continue;
      const elf::Symbol symbol = object_.file.symbols()[relocation.symbol];
      if (is_listed(symbol) || symbol.st_value != 0 || symbol.st_shndx >= object_.sections.size() ||
          object_.sections[symbol.st_shndx].name != ".debug_str")
        continue;
      const Placement& placement = program_.layout.placements[piece_.object][symbol.st_shndx];
      if (!placement.is_kept || placement.merged == 0) continue;
      if (!program_.strings.list_starts(placement, run.end - run.first, starts)) break;
      return {&starts, relocation.symbol, relocation.type};
    }
    return {};
  }

  // Returns the first relocation that is of another kind.
  template <const Target& kLike>
  [[gnu::noinline]] uint32_t apply_to_strings(const Run& run, uint32_t first, StringUse strings) const {
    const Relocations relocations = section_.relocations;
    uint8_t* const copy = copy_ + run.shift;
    const uint64_t end_offset = run.end_offset;
    const uint32_t end = run.end;
    const StringStarts& starts = *strings.starts;
    for (uint32_t i = first; i < end; ++i) {
      fetch_ahead(relocations.data() + i * elf::record_size<elf::Relocation>(kLike) + kReadAhead);
      const elf::Relocation relocation = relocations.at<kLike>(i);
      if (relocation.symbol != strings.symbol || relocation.type != strings.type ||
          !fits_within(relocation.offset, 4, end_offset))
        return i;
      uint8_t* const at = copy + relocation.offset;
      const uint32_t* address = starts.find(kLike.uses_rela ? relocation.addend : load<int32_t>(at));
      if (address == nullptr) return i;
      store(at, *address);
    }
    return end;
  }

  // Returns whether the next relocation is gone.
  [[gnu::noinline]] bool apply_one(const Run& run, uint32_t index) {
    const Decider& decider = program_.decider;
    elf::Relocation relocation = section_.relocations[index];
    Decision decision = {decider.kinds()[relocation.type]};
    if (decision.kind.aim == Aim::nothing) return false;
    decider.check(object_, section_, relocation, run.end_offset);
    relocation = with_addend(section_, relocation, decision.kind.field);
    const Traits traits = decider.traits_of(object_, bindings_, relocation.symbol);
    uint64_t offset = relocation.offset + run.shift;
    if (!section_.is_loaded()) return write_unloaded(index, relocation, decision.kind, traits), false;

    decision = decider.decide(section_, relocation, traits);
    const auto& [kind, handling, rewrite] = decision;
    if (handling >= Handling::out_of_range)
      return failures_.push_back({piece_.object, piece_.section, index, handling}), false;
    if (rewrite) {
      std::copy_n(rewrite->bytes.begin(), rewrite->size, copy_ + offset + rewrite->start);
      offset += rewrite->field_shift;
      relocation.addend =
          static_cast<int64_t>(static_cast<uint64_t>(relocation.addend) + rewrite->addend_change);
    }
    if (kind.field.is_branch()) {
      const auto distance = program_.backend->write_branch(program_, piece_.object, relocation, decision,
                                                           address_ + offset, copy_ + offset);
      if (distance)
        failures_.push_back({piece_.object, piece_.section, index, Handling::out_of_range, *distance});
    } else if (handling == Handling::symbolic) {
      write(index, kind.field, offset, relocation.addend);
    } else if (kind.field.size != 0) {
      const uint64_t base = kind.base == Base::zero    ? 0
                            : kind.base == Base::place ? address_ + offset
                                                       : program_.table_address;
      write(index, kind.field, offset, aim_of(kind.aim, relocation) - base);
    }
    return rewrite && rewrite->covers_next;
  }

  // Debugging tables describe all of an object, the copies of COMDAT groups that were dropped too.
  void write_unloaded(uint32_t index, const elf::Relocation& relocation, RelocationKind kind, Traits traits) {
    const SymbolRef ref = {piece_.object, relocation.symbol};
    const bool is_local = ref.symbol < object_.file.first_global();
    uint64_t value = 0;
    if (traits.is_dropped) {
      value = tombstone(section_);
    } else if (kind.aim == Aim::size || kind.aim == Aim::table) {
      value = aim_of(kind.aim, relocation);
    } else if (kind.aim <= Aim::call || kind.aim == Aim::module_offset) {
      value =
          is_local && traits.is_indirect
              ? program_.locate(ref.object, object_.file.symbols()[ref.symbol]).address + relocation.addend
              : program_.address_of(ref, relocation.addend);
      if (kind.aim == Aim::module_offset) value -= program_.thread_block;
    } else {
      throw Error("'{}' has a relocation {} in '{}', which is not loaded", object_.name(),
                  program_.decider.kinds().name_of(relocation.type), section_.name);
    }
    if (!traits.is_dropped && kind.base != Base::zero)
      value -= kind.base == Base::place ? address_ + relocation.offset : program_.table_address;
    write(index, kind.field, relocation.offset, value);
  }

  // With the addend.
  uint64_t aim_of(Aim aim, const elf::Relocation& relocation) const {
    const SymbolRef ref = {piece_.object, relocation.symbol};
    const Modules& modules = *program_.modules;
    const Slots& slots = program_.slots;
    const auto word = [&](uint32_t Slots::Entry::*index) {
      return slots.word_address(program_, slots.at(modules, ref).*index) + relocation.addend;
    };
    const bool is_shared = program_.options.output == Options::Output::shared;
    switch (aim) {
      case Aim::call: return slots.call_address(program_, slots.at(modules, ref)) + relocation.addend;
      case Aim::size:
        return relocation.addend +
               (ref.symbol < object_.file.first_global()
                    ? object_.file.symbols()[ref.symbol].st_size
                    : modules.symbols[modules.symbols.binding(modules.objects, ref)].symbol.st_size);
      case Aim::table: return program_.table_address + relocation.addend;
      case Aim::slot: return word(&Slots::Entry::slot);
      case Aim::offset_slot: return word(&Slots::Entry::offset_slot);
      case Aim::variable_slot: return word(&Slots::Entry::variable_slot);
      case Aim::descriptor: return word(&Slots::Entry::descriptor);
      case Aim::module_slot: return slots.module_slot_address(program_) + relocation.addend;
      case Aim::thread_offset: return program_.address_of(ref, relocation.addend) - program_.thread_pointer;
      case Aim::negated_thread_offset:
        return program_.thread_pointer - program_.address_of(ref, relocation.addend);
      case Aim::module_offset:
        return program_.address_of(ref, relocation.addend) -
               (is_shared ? program_.thread_block : program_.thread_pointer);
      default: return program_.address_of(ref, relocation.addend);
    }
  }

  void write(uint32_t index, Field field, uint64_t offset, uint64_t result) {
    // Address arithmetic wraps at the machine's width.
    const int64_t value =
        program_.target().is_64_bit() ? static_cast<int64_t>(result) : static_cast<int32_t>(result);
    if (!field.holds(value))
      failures_.push_back({piece_.object, piece_.section, index, Handling::out_of_range, value});
    field.write(copy_ + offset, value);
  }

  const Program& program_;
  const Piece& piece_;
  const Object& object_;
  const InputSection& section_;
  std::span<const GlobalId> bindings_;
  uint64_t address_;
  uint8_t* copy_;
  std::vector<RelocationFailure>& failures_;
};

// The globals' addresses are too many for the cache. For a large section they arrive while its bytes are
// copied.
void prefetch_targets(const Program& program, ObjectId object, const InputSection& section) {
  const std::span<const GlobalId> bindings = program.modules->symbols.bindings(object);
  if (!section.is_loaded() || section.relocations.size() < bindings.size()) return;
  for (const GlobalId id : bindings) {
    fetch_ahead(&program.addresses[id]);
    fetch_ahead(&program.decider.traits()[index_of(id)]);
  }
}

}  // namespace

void write_piece(const Program& program, const Piece& piece, uint8_t* to,
                 std::vector<RelocationFailure>& failures) {
  const Object& object = program.modules->objects[piece.object];
  const InputSection& section = object.sections[piece.section];
  prefetch_targets(program, piece.object, section);
  switch (section.kind) {
    case InputSection::Kind::table:
      return program.tables.write(static_cast<TableId>(piece.section), program, to);
    case InputSection::Kind::merged: return;
    case InputSection::Kind::frames: copy_frames(object, piece.section, to); break;
    default: std::fill(copy_bytes(section.bytes, to), to + piece.size, 0);
  }
  if (program.backend && section.type == SHT_PROGBITS && section.size > section.bytes.size())
    program.backend->write_tail(program, piece, to);
  if (section.relocations.size() == 0) return;
  Relocator relocator(program, piece, to, failures);
  for_each_run(object, piece.section, [&](const Run& run) {
    program.target().is_64_bit() ? relocator.apply<kX86_64>(run) : relocator.apply<kX86_32>(run);
  });
}

}  // namespace wick::ld
