#include "linker/symbols/commons.h"

#include <map>

namespace wick::ld {
namespace {

// The commons that have not met their definition yet.
using Open = NameMap<GlobalId>;

void meet_shared(Global& global, const SharedLibrary& library, const Offer& offer) {
  const elf::Symbol symbol = library.symbols()[offer.item];
  if (global.visibility != STV_DEFAULT || library.is_function(symbol) ||
      ELF64_ST_TYPE(symbol.st_info) == STT_TLS)
    return;
  if (is_weak(symbol) || library.section_of(symbol).sh_type == SHT_NOBITS) {
    // The library will use the program's variable, which must be large enough for both.
    global.symbol.st_size = std::max(global.symbol.st_size, symbol.st_size);
    global.symbol.st_value = std::max(global.symbol.st_value, library.alignment_of(symbol));
  } else {
    global.bind_to_library(offer.library, offer.item, symbol);
    global.is_used = global.is_required = true;
  }
}

// An archive's index lists common symbols too, so any of the members that it gives may be the one.
void search_archive(Library& library, LibraryId id, Open& open, const Options& options,
                    std::vector<Offer>& chosen) {
  boost::unordered_flat_set<uint64_t> seen = library.taken_members;
  for (const Archive::IndexEntry& entry : library.read_index(options.open_file)) {
    if (!open.contains(HashedName(entry.name)) || !seen.insert(entry.header_offset).second) continue;
    const elf::File file(library.open_member(entry.header_offset, options.open_file));
    for (size_t i = file.first_global(); i < file.symbols().size(); ++i) {
      const elf::Symbol symbol = file.symbols()[i];
      const uint8_t type = ELF64_ST_TYPE(symbol.st_info);
      if (symbol.st_shndx == SHN_UNDEF || symbol.st_shndx == elf::kCommon || is_weak(symbol) ||
          type == STT_FUNC || type == STT_GNU_IFUNC) {
        continue;
      }
      const auto found = open.find(HashedName(file.symbol_name(symbol)));
      if (found == open.end()) continue;
      if (library.taken_members.insert(entry.header_offset).second)
        chosen.push_back({found->first, entry.header_offset, id});
      open.erase(found);
    }
  }
}

}  // namespace

std::vector<Offer> replace_commons(Modules& modules, std::span<const GlobalId> names,
                                   const Options& options) {
  auto& [target, objects, libraries, symbols, system] = modules;
  Open open;
  std::map<LibraryId, std::vector<const Offer*>> offers;
  for (const GlobalId id : names) {
    const Global& global = symbols[id];
    if (!global.is_common() || global.is_assigned || global.hashed_name.is_bundled) continue;
    for (const Offer* offer = libraries.first_offer(global.hashed_name); offer != nullptr;
         offer = libraries.next_offer(*offer)) {
      open.emplace(global.hashed_name, id);
      offers[offer->library].push_back(offer);
    }
  }
  std::vector<Offer> chosen;
  for (const auto& [id, own] : offers) {
    const SharedLibrary* shared = libraries[id].shared();
    if (shared == nullptr) {
      search_archive(libraries[id], id, open, options, chosen);
      continue;
    }
    for (const Offer* offer : own) {
      const auto found = open.find(offer->name);
      if (found == open.end()) continue;
      meet_shared(symbols[found->second], *shared, *offer);
      if (!symbols[found->second].is_common()) open.erase(found);
    }
  }
  return chosen;
}

}  // namespace wick::ld
