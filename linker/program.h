#pragma once

#include <memory>

#include "linker/layout/layout.h"
#include "linker/machine/backend.h"
#include "linker/tables/dynamic_symbols.h"
#include "linker/tables/strings.h"

namespace wick::ld {

// A link with every name bound and every address final: all that writing an image needs.
struct Program {
  const Target& target() const { return *modules->target; }

  // Where a symbol's definition lies. One that is not kept is at address zero.
  Placement locate(ObjectId object, const elf::Symbol& symbol) const {
    if (symbol.st_shndx >= elf::kFirstSpecial) return {symbol.st_value, 0, SHN_ABS, true};
    Placement placement = layout.placements[object][symbol.st_shndx];
    if (placement.merged != 0) {
      placement.address = strings.address_of(placement, symbol.st_value);
    } else if (placement.is_kept) {
      placement.address += symbol.st_value;
    }
    return placement;
  }
  Placement locate(GlobalId id) const;
  // As a symbol table has it, but for the name.
  elf::Symbol describe(GlobalId id) const;

  // What a relocation means by a symbol and an addend.
  uint64_t address_of(SymbolRef ref, int64_t addend) const;
  // 0 for `none`.
  uint64_t address_of(TableId table) const {
    return layout.placements[tables.object()][index_of(table)].address;
  }
  // Returns the address after it.
  uint8_t* store_word(uint8_t* to, uint64_t value) const {
    Field{target().address_size}.write(to, static_cast<int64_t>(value));
    return to + target().address_size;
  }

  // Works out all that follows `layout`.
  void assign_addresses(std::span<const GlobalId> marks,
                        const std::map<std::string, uint64_t, std::less<>>& values);

  std::unique_ptr<const Modules> modules;
  const Options& options;
  Decider decider;
  Tables tables;
  MergedStrings strings;
  Slots slots;
  DynamicSymbols dynamic_symbols;
  TableId build_id;
  std::unique_ptr<Backend> backend;  // may be null
  Layout layout;

  // What references lead to: for some symbols an entry of the PLT, or a copy.
  IdVector<GlobalId, uint64_t> addresses;
  uint64_t table_address = 0;
  uint64_t thread_block = 0;
  uint64_t thread_pointer = 0;
  uint64_t entry_address = 0;
};

}  // namespace wick::ld
