// Definitions are entered by one thread, in the order of the inputs, which settles every tie the same way.
// References, of which there are many more, then only read the table, and are bound in parallel.
#include "linker/symbols/symbols.h"

#include <algorithm>

#include "common/error.h"
#include "linker/input/usual_sections.h"
#include "linker/sites.h"
#include "linker/workers.h"

namespace wick::ld {
namespace {

constexpr size_t kNamesPerThread = 8192;
constexpr size_t kSpareGlobals = 1 << 17;  // for archives and the linker itself

// Of two definitions, the stronger wins.
enum class Strength : uint8_t { weak, common, strong };

Strength strength_of(const elf::Symbol& symbol) {
  if (symbol.st_shndx == elf::kCommon) return Strength::common;
  return ELF64_ST_BIND(symbol.st_info) == STB_GLOBAL ? Strength::strong : Strength::weak;
}

// Returns false if the two conflict.
bool merge_definition(Global& held, const elf::Symbol& symbol, SymbolRef ref) {
  const auto replace = [&] {
    held.symbol = symbol;
    held.object = ref.object;
    held.index = ref.symbol;
    held.home = Global::Home::object;
  };
  const Strength strength = strength_of(held.symbol);
  if (!held.is_in_object() || strength < strength_of(symbol)) {
    replace();
  } else if (strength == strength_of(symbol) && strength == Strength::common) {
    // A common symbol's value is its alignment.
    const uint64_t alignment = std::max(held.symbol.st_value, symbol.st_value);
    if (symbol.st_size > held.symbol.st_size) replace();
    held.symbol.st_value = alignment;
  } else if (strength_of(symbol) == Strength::strong) {
    return held.symbol.st_shndx == elf::kAbsolute && symbol.st_shndx == elf::kAbsolute &&
           held.symbol.st_value == symbol.st_value;
  }
  return true;
}

// Of the visibilities other than the default, a lower number is stricter.
uint8_t stricter(uint8_t held, const elf::Symbol& symbol) {
  const uint8_t own = ELF64_ST_VISIBILITY(symbol.st_other);
  return held == STV_DEFAULT || (own != STV_DEFAULT && own < held) ? own : held;
}

void report_duplicates(const Objects& objects, std::span<const std::pair<Global, Global>> duplicates,
                       Diagnostics& diagnostics) {
  Sites sites;
  for (const auto& [first, second] : duplicates.first(std::min(duplicates.size(), kMostExplained))) {
    const Sites::Site first_site = sites.of_definition(objects[first.object], first.symbol);
    const Sites::Site second_site = sites.of_definition(objects[second.object], second.symbol);
    Diagnostic& error = diagnostics.error(second_site.place, "duplicate symbol '{}', defined again in {}",
                                          demangle(second.name()), second_site.text);
    error.note(first_site.place, "first defined in {}", first_site.text);
    if (objects[first.object].name() == objects[second.object].name()) {
      error.help("'{}' is named twice on the command line", objects[first.object].name());
    } else {
      error.help("keep one definition and declare it 'extern' elsewhere, or rename one");
    }
  }
  if (duplicates.size() > kMostExplained)
    diagnostics.error({}, "{} more duplicates are not shown", duplicates.size() - kMostExplained);
}

}  // namespace

GlobalId Symbols::find(const HashedName& name) const {
  const uint32_t number = by_name_.find(name, name_of_global());
  return number == NameIndex::kNone ? GlobalId::none : static_cast<GlobalId>(number);
}

GlobalId Symbols::intern(const HashedName& name) {
  static constexpr Global kNew;
  const uint32_t number = by_name_.insert(name, globals_.size(), name_of_global());
  if (number == globals_.size()) globals_[globals_.add(kNew)].hashed_name = name;
  return static_cast<GlobalId>(number);
}

void Symbols::require(GlobalId id) {
  Global& global = globals_[id];
  if (!global.is_used && !global.is_defined()) undefined_.push_back(id);
  global.is_used = global.is_required = true;
}

void Symbols::use(GlobalId id, const elf::Symbol& symbol, SymbolRef ref) {
  Global& global = globals_[id];
  global.visibility = stricter(global.visibility, symbol);
  if (global.is_in_object()) return;
  if (!global.is_defined()) {
    unbound_.push_back(ref);
    if (!global.is_used) undefined_.push_back(id);
    if (global.index == 0) global.symbol = symbol, global.object = ref.object, global.index = ref.symbol;
    global.symbol.st_shndx = SHN_UNDEF;
  }
  global.is_used = true;
  global.is_required = global.is_required || !is_weak(symbol);
}

// A group's signature is nearly always a name that it defines, so the two share one look-up.
void Symbols::take_groups(Object& object, ObjectId id) {
  const elf::File& file = object.file;
  for (Object::Group& group : object.groups) {
    GlobalId signature = GlobalId::none;
    if (group.signature >= file.first_global()) {
      const uint32_t index = group.signature - file.first_global();
      signature = bindings_[id][index] = intern(object.names[index]);
    } else {
      signature = intern(HashedName(object.label_of(file.symbols()[group.signature])));
    }
    Global& global = globals_[signature];
    group.is_kept = !global.is_group_taken;
    for (size_t i = 0; !group.is_kept && i < group.size(); ++i) object.sections[group[i]].is_kept = false;
    global.is_group_taken = true;
  }
}

void Symbols::define(const Object& object, ObjectId id, Duplicates& duplicates) {
  const elf::Table<elf::Symbol> symbols = object.file.symbols();
  const uint32_t first = object.file.first_global();
  for (uint32_t i = first; i < symbols.size(); ++i) {
    const elf::Symbol symbol = symbols[i];
    if (symbol.st_shndx == SHN_UNDEF || !object.places(symbol)) continue;
    GlobalId& binding = bindings_[id][i - first];
    if (binding == GlobalId::none) binding = intern(object.names[i - first]);
    Global& global = globals_[binding];
    global.visibility = stricter(global.visibility, symbol);
    if (symbol.st_shndx == elf::kCommon && !global.is_common()) commons_.push_back(binding);
    if (!merge_definition(global, symbol, {id, i}))
      duplicates.emplace_back(global, Global{global.hashed_name, symbol, id});
  }
}

// Changes no global, and returns the symbols that must.
std::vector<uint32_t> Symbols::bind(const Object& object, ObjectId id) {
  const elf::Table<elf::Symbol> symbols = object.file.symbols();
  const uint32_t first = object.file.first_global();
  std::vector<uint32_t> left_over;
  std::vector<HashedName> sought;
  for (uint32_t i = 0; i < object.names.size(); ++i) {
    if (bindings_[id][i] == GlobalId::none) sought.push_back(object.names[i]);
  }
  by_name_.prefetch(sought, name_of_global());
  for (uint32_t i = first; i < symbols.size(); ++i) {
    const elf::Symbol symbol = symbols[i];
    if (symbol.st_shndx != SHN_UNDEF && object.places(symbol)) continue;
    GlobalId& binding = bindings_[id][i - first];
    if (binding == GlobalId::none) binding = find(object.names[i - first]);
    const Global& global = globals_[binding];
    if (!global.is_in_object() || stricter(global.visibility, symbol) != global.visibility)
      left_over.push_back(i);
  }
  return left_over;
}

void Symbols::enter(Objects& objects, const Options& options, Diagnostics& diagnostics) {
  const size_t first = bindings_.size();
  const auto id_at = [&](size_t i) { return static_cast<ObjectId>(first + i); };
  const size_t count = objects.size() - first;
  size_t name_count = 0;
  size_t defined_count = 0;
  for (size_t i = 0; i < count; ++i) {
    name_count += objects[id_at(i)].names.size();
    defined_count += objects[id_at(i)].defined_count;
  }
  if (first == 0) {
    by_name_.reserve(defined_count / 2);
    globals_.reserve(name_count +
                     std::min(kSpareGlobals, name_count * 256));  // what is never touched costs nothing
  }

  Duplicates duplicates;
  for (size_t i = 0; i < count; ++i) {
    Object& object = objects[id_at(i)];
    bindings_.add(std::vector<GlobalId>(object.names.size()));
    by_name_.prefetch(object.names, name_of_global());
    take_groups(object, id_at(i));
    define(object, id_at(i), duplicates);
  }
  if (!options.allows_duplicates) report_duplicates(objects, duplicates, diagnostics);

  std::vector<std::vector<uint32_t>> left_over(count);
  Workers(options.threads, name_count / kNamesPerThread).run(count, [&](size_t i, unsigned) {
    left_over[i] = bind(objects[id_at(i)], id_at(i));
  });
  for (size_t i = 0; i < count; ++i) {
    const Object& object = objects[id_at(i)];
    for (const uint32_t symbol : left_over[i]) {
      const uint32_t index = symbol - object.file.first_global();
      GlobalId& binding = bindings_[id_at(i)][index];
      if (binding == GlobalId::none) binding = intern(object.names[index]);
      use(binding, object.file.symbols()[symbol], {id_at(i), symbol});
    }
  }
}

void Symbols::rebind(const Objects& objects, SymbolRef ref, GlobalId id) {
  const elf::File& file = objects[ref.object].file;
  bindings_[ref.object][ref.symbol - file.first_global()] = id;
  use(id, file.symbols()[ref.symbol], ref);
}

std::vector<SymbolRef> Symbols::unbound(const Objects& objects) {
  const auto key = [](SymbolRef ref) { return std::pair(ref.object, ref.symbol); };
  std::erase_if(unbound_, [&](SymbolRef ref) { return globals_[binding(objects, ref)].is_defined(); });
  std::ranges::sort(unbound_, {}, key);
  const auto is_same = [&](SymbolRef one, SymbolRef other) { return key(one) == key(other); };
  unbound_.erase(std::unique(unbound_.begin(), unbound_.end(), is_same), unbound_.end());
  return unbound_;
}

const std::vector<GlobalId>& Symbols::undefined() {
  std::erase_if(undefined_, [&](GlobalId id) { return globals_[id].is_defined(); });
  return undefined_;
}

GlobalId Symbols::alias(const Objects& objects, SymbolRef ref) {
  const elf::File& file = objects[ref.object].file;
  if (ref.symbol >= file.first_global()) return binding(objects, ref);
  const elf::Symbol symbol = file.symbols()[ref.symbol];
  return globals_.add({.hashed_name = HashedName(file.symbol_name(symbol)),
                       .symbol = symbol,
                       .object = ref.object,
                       .index = ref.symbol,
                       .home = Global::Home::object,
                       .is_alias = true});
}

void Symbols::allocate_commons(Objects& objects, Options::CommonOrder order) {
  std::ranges::sort(commons_, {}, [&](GlobalId id) {
    using enum Options::CommonOrder;
    const uint64_t alignment = globals_[id].symbol.st_value;
    return std::pair(order == as_given ? 0 : order == ascending ? alignment : ~alignment, id);
  });
  for (const GlobalId id : commons_) {
    Global& global = globals_[id];
    if (!global.is_common()) continue;
    elf::Symbol& symbol = global.symbol;
    Object& object = objects[global.object];
    if (object.sections.size() == object.file.sections().size()) {
      object.sections.push_back({.name = "COMMON",
                                 .type = SHT_NOBITS,
                                 .flags = SHF_ALLOC | SHF_WRITE,
                                 .usual = find_usual_section("COMMON"),
                                 .is_kept = true});
    }
    InputSection& section = object.sections.back();
    const uint64_t alignment = std::max<uint64_t>(symbol.st_value, 1);
    symbol.st_shndx = object.sections.size() - 1;
    symbol.st_value = align_up(section.size, alignment);
    symbol.st_info = ELF64_ST_INFO(STB_GLOBAL, STT_OBJECT);
    if (!fits_within(symbol.st_value, symbol.st_size, INT64_MAX)) {
      throw Error("the common symbol '{}' in '{}' is larger than any memory", object.file.symbol_name(symbol),
                  object.name());
    }
    section.size = symbol.st_value + symbol.st_size;
    object.loaded_size += std::min<uint64_t>(symbol.st_size, UINT32_MAX);
    section.alignment = std::max<uint64_t>(section.alignment, alignment);
  }
}

}  // namespace wick::ld
