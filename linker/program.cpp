#include "linker/program.h"

#include <utility>

#include "linker/symbols/marks.h"

namespace wick::ld {
namespace {

constexpr size_t kGlobalsPerJob = 8192;

}  // namespace

Placement Program::locate(GlobalId id) const {
  const Global& global = modules->symbols[id];
  if (!global.is_in_object()) {
    const Slots::Entry* entry = slots.find(id);
    if (entry != nullptr && entry->copy != TableId::none)
      return layout.placements[tables.object()][index_of(entry->copy)];
    const bool is_canonical = entry != nullptr && (entry->needs & Scan::kCanonical) != 0;
    return {is_canonical ? addresses[id] : 0, 0, SHN_UNDEF};
  }
  if (global.symbol.st_shndx != elf::kAbsolute) return locate(global.object, global.symbol);
  const bool moves = global.is_mark && options.is_position_independent();
  return {addresses[id], 0, moves ? layout.index_near(addresses[id]) : uint16_t{SHN_ABS}, true};
}

elf::Symbol Program::describe(GlobalId id) const {
  const Global& global = modules->symbols[id];
  const Placement placement = locate(id);
  elf::Symbol symbol = global.symbol;
  symbol.st_other = global.visibility;
  symbol.st_shndx = elf::widen_index(placement.output_index);
  symbol.st_value = placement.address;
  if (symbol.st_shndx == SHN_UNDEF) {
    symbol.st_info = ELF64_ST_INFO(global.is_required ? STB_GLOBAL : STB_WEAK,
                                   global.type() == STT_GNU_IFUNC ? STT_FUNC : global.type());
    symbol.st_size = 0;
  } else if (global.type() == STT_TLS) {
    symbol.st_value -= thread_block;
  }
  return symbol;
}

uint64_t Program::address_of(SymbolRef ref, int64_t addend) const {
  const Object& object = modules->objects[ref.object];
  if (ref.symbol >= object.file.first_global())
    return addresses[modules->symbols.binding(modules->objects, ref)] + addend;
  elf::Symbol symbol = object.file.symbols()[ref.symbol];
  if (ELF64_ST_TYPE(symbol.st_info) == STT_GNU_IFUNC && object.places(symbol))
    return slots.call_address(*this, slots.at(*modules, ref)) + addend;
  // Against a section's symbol, it is the addend that picks one of its strings.
  if (!is_listed(symbol) && object.places(symbol)) symbol.st_value += std::exchange(addend, 0);
  return locate(ref.object, symbol).address + addend;
}

void Program::assign_addresses(std::span<const GlobalId> marks,
                               const std::map<std::string, uint64_t, std::less<>>& values) {
  strings.place(layout, tables.object());
  const elf::ProgramHeader block = layout.find_segment(PT_TLS);
  thread_block = block.p_vaddr;
  thread_pointer = machine_of(target()).thread_pointer(block);
  table_address = slots.table_address(*this);

  const size_t count = modules->symbols.globals().size();
  addresses.resize(count);
  Workers(options.threads, count / kGlobalsPerJob / 2)
      .run(count / kGlobalsPerJob + 1, [&](size_t job, unsigned) {
        for (size_t i = job * kGlobalsPerJob; i < std::min(count, (job + 1) * kGlobalsPerJob); ++i) {
          const Global& global = modules->symbols[static_cast<GlobalId>(i)];
          if (global.is_in_object())
            addresses[static_cast<GlobalId>(i)] = locate(global.object, global.symbol).address;
        }
      });
  for (const Slots::Entry& entry : slots.entries()) {
    if (entry.copy != TableId::none) {
      addresses[entry.global] = address_of(entry.copy);
    } else if (entry.is_indirect || (entry.needs & Scan::kCanonical) != 0) {
      addresses[entry.global] = slots.call_address(*this, entry);
    }
  }
  const uint64_t module_base = options.output == Options::Output::shared ? thread_block : thread_pointer;
  locate_marks(modules->symbols, marks, {layout, table_address, module_base, values}, options, addresses);
}

}  // namespace wick::ld
