// A link grows in rounds. Each enters the new objects, then reads at once, and so in parallel, all the
// archive members that their names ask for.
#include "linker/symbols/resolver.h"

#include <algorithm>

#include "common/relocation.h"
#include "linker/symbols/commons.h"
#include "linker/symbols/marks.h"

namespace wick::ld {

Resolver::Resolver(Modules& modules, const Options& options, Diagnostics& diagnostics,
                   std::function<void()> on_read)
    : modules_(modules),
      options_(options),
      diagnostics_(diagnostics),
      on_read_(std::move(on_read)),
      reader_(modules.objects, modules.libraries, options, diagnostics),
      loose_names_(modules, options) {}

bool Resolver::add(std::vector<Input> inputs) {
  const size_t earlier_errors = diagnostics_.error_count();
  reader_.read(std::move(inputs));
  modules_.target = reader_.target();
  modules_.system = modules_.target != nullptr ? &reader_.system() : nullptr;
  if (diagnostics_.error_count() > earlier_errors) return false;
  commons_asked_ = 0;
  require_for_shared_libraries();
  settle();
  return !reader_.has_failed();
}

void Resolver::add_bundled(EmbeddedFiles members) {
  reader_.read_bundled_runtime();
  reader_.read_bundled(members);
  settle();
}

void Resolver::settle() {
  do {
    on_read_();
    modules_.symbols.enter(modules_.objects, options_, diagnostics_);
    wrap_new_objects();
  } while (take_members() || take_members_for_commons() || match_loosely());
}

// --wrap acts on references alone, and only on those from another object.
void Resolver::wrap_new_objects() {
  auto& [target, objects, libraries, symbols, system] = modules_;
  if (options_.wrapped_symbols.empty()) return;
  boost::unordered_flat_map<uint32_t, GlobalId> replacements;
  for (const std::string& name : options_.wrapped_symbols) {
    const GlobalId real = symbols.intern(name);
    replacements[index_of(symbols.intern("__real_" + name))] = real;
    replacements[index_of(real)] = symbols.intern("__wrap_" + name);
  }
  for (; objects_wrapped_ < objects.size(); ++objects_wrapped_) {
    const auto id = static_cast<ObjectId>(objects_wrapped_);
    const elf::File& file = objects[id].file;
    for (uint32_t i = file.first_global(); i < file.symbols().size(); ++i) {
      const auto found = replacements.find(index_of(symbols.binding(objects, {id, i})));
      if (found != replacements.end() && file.symbols()[i].st_shndx == SHN_UNDEF)
        symbols.rebind(objects, {id, i}, found->second);
    }
  }
}

// What a shared library needs and no other has may lie in an archive.
void Resolver::require_for_shared_libraries() {
  const Libraries& libraries = modules_.libraries;
  for (; libraries_asked_ < libraries.all().size(); ++libraries_asked_) {
    const SharedLibrary* shared = libraries[static_cast<LibraryId>(libraries_asked_)].shared();
    for (uint32_t i = 1; shared != nullptr && i < shared->symbols().size(); ++i) {
      const elf::Symbol symbol = shared->symbols()[i];
      if (symbol.st_shndx != SHN_UNDEF || is_weak(symbol) || shared->asks_for_version(i)) continue;
      const HashedName name(shared->name_of(symbol));
      const Offer* offer = libraries.first_offer(name);
      if (offer != nullptr && libraries[offer->library].archive() != nullptr)
        modules_.symbols.require(modules_.symbols.intern(name));
    }
  }
}

void Resolver::bind_to_library(Global& global, LibraryId library, uint32_t index) {
  global.bind_to_library(library, index, modules_.libraries[library].shared()->symbols()[index]);
}

// `name@VERSION`, as `.symver` spells a reference.
void Resolver::bind_to_version(Global& global) {
  const std::string_view name = global.name();
  const size_t at = name.find('@');
  if (at == std::string_view::npos || at + 1 == name.size()) return;
  for (const Library& library : modules_.libraries.all()) {
    if (library.shared() == nullptr) continue;
    if (const uint32_t index = library.shared()->find(name.substr(0, at), name.substr(at + 1)))
      return bind_to_library(global, modules_.libraries.all().id_of(library), index);
  }
}

// Binds the name to a shared library, or returns the member to take for it, or neither.
const Offer* Resolver::choose_offer(Global& global) {
  const Libraries& libraries = modules_.libraries;
  if (global.is_assigned) return nullptr;
  const Offer* first = libraries.first_offer(global.hashed_name);
  if (first == nullptr) bind_to_version(global);
  for (const Offer* offer = first; offer != nullptr; offer = libraries.next_offer(*offer)) {
    if (libraries[offer->library].taken_members.contains(offer->item)) return nullptr;
  }
  for (const Offer* offer = first; offer != nullptr; offer = libraries.next_offer(*offer)) {
    if (libraries[offer->library].shared() == nullptr) {
      if (global.is_required) return offer;
    } else if (global.visibility == STV_DEFAULT) {
      bind_to_library(global, offer->library, offer->item);
      break;
    }
  }
  return nullptr;
}

bool Resolver::take_members() {
  std::vector<const Offer*> chosen;
  for (const GlobalId id : modules_.symbols.undefined()) {
    const Offer* offer = choose_offer(modules_.symbols[id]);
    if (offer == nullptr) continue;
    modules_.libraries[offer->library].taken_members.insert(offer->item);
    chosen.push_back(offer);
  }
  reader_.read_members(chosen);
  return !chosen.empty();
}

bool Resolver::take_members_for_commons() {
  const std::span<const GlobalId> commons = modules_.symbols.commons();
  const std::vector<Offer> offers = replace_commons(modules_, commons.subspan(commons_asked_), options_);
  commons_asked_ = commons.size();
  if (offers.empty()) return false;
  std::vector<const Offer*> chosen;
  chosen.reserve(offers.size());
  for (const Offer& offer : offers) chosen.push_back(&offer);
  reader_.read_members(chosen);
  return true;
}

GlobalId Resolver::add_pointer(std::string_view name, GlobalId callee) {
  const Target& target = *modules_.target;
  elf::Object pointer = {&target};
  pointer.symbols.push_back({.st_info = ELF64_ST_INFO(STB_GLOBAL, STT_NOTYPE)});
  pointer.symbols.push_back({.st_name = pointer.symbol_names.add(name),
                             .st_info = ELF64_ST_INFO(STB_GLOBAL, STT_OBJECT),
                             .st_shndx = 1,
                             .st_size = target.address_size});
  const uint32_t type = choose_relocation(target, Formula::absolute, {target.address_size})->number;
  pointer.sections.push_back({.name = ".data",
                              .flags = SHF_ALLOC | SHF_WRITE,
                              .alignment = target.address_size,
                              .bytes = Bytes(target.address_size),
                              .relocations = {{0, type, 1}}});
  return modules_.symbols.bindings(add_synthetic("(import pointers)", pointer, {&callee, 1})).back();
}

// Returns whether any reference found a name.
bool Resolver::match_loosely() {
  auto& [target, objects, libraries, symbols, system] = modules_;
  const bool has_masm = std::ranges::any_of(
      objects, [](const Object& object) { return object.note.is_masm || object.note.case_blind; });
  bool has_matched = false;
  for (const SymbolRef ref : symbols.unbound(objects)) {
    const Object& object = objects[ref.object];
    const Global& global = symbols[symbols.binding(objects, ref)];
    const HashedName name = global.hashed_name;
    const bool with_runtime =
        !object.is_compiled && options_.output != Options::Output::shared && !options_.is_partial;
    if ((!has_masm && !with_runtime) || global.is_defined() || global.is_assigned ||
        is_weak(object.file.symbols()[ref.symbol]) || libraries.first_offer(name) != nullptr ||
        is_mark(name.text())) {
      continue;
    }
    if (with_runtime) reader_.read_bundled_runtime();
    const std::vector<HashedName> matches =
        loose_names_.match(name.text(), Spelling::of(object), ref.object, with_runtime);
    if (matches.size() != 1) continue;
    const GlobalId match = symbols.intern(matches.front());
    symbols.rebind(objects, ref, Decorated(name.text()).is_pointer ? add_pointer(name.text(), match) : match);
    has_matched = true;
  }
  return has_matched;
}

ObjectId Resolver::add_synthetic(std::string name, const elf::Object& contents,
                                 std::span<const GlobalId> uses) {
  auto& [target, objects, libraries, symbols, system] = modules_;
  const ObjectId id = add_synthetic_object(objects, std::move(name), contents);
  for (size_t i = 0; i < uses.size(); ++i) objects[id].names[i] = symbols[uses[i]].hashed_name;
  symbols.enter(objects, options_, diagnostics_);
  for (uint32_t i = 0; i < uses.size(); ++i)
    symbols.rebind(objects, {id, objects[id].file.first_global() + i}, uses[i]);
  if (objects_wrapped_ == index_of(id)) ++objects_wrapped_;
  return id;
}

GlobalId Resolver::find(std::string_view name, Spelling spelling) {
  Symbols& symbols = modules_.symbols;
  HashedName found(name);
  if (!symbols[symbols.find(found)].is_defined() && modules_.libraries.first_offer(found) == nullptr) {
    const std::vector<HashedName> matches = loose_names_.match(name, spelling);
    if (matches.size() != 1) return GlobalId::none;
    found = matches.front();
  }
  const GlobalId id = symbols.intern(found.text());
  symbols.require(id);
  if (!symbols[id].is_defined()) settle();
  return symbols[id].is_defined() ? id : GlobalId::none;
}

}  // namespace wick::ld
