#pragma once

#include <deque>

#include "common/diagnostics.h"
#include "linker/input/libraries.h"
#include "linker/input/object.h"
#include "linker/options.h"

namespace wick::ld {

// `none` stands for no name. Its address is zero.
enum class GlobalId : uint32_t { none };

// A name that some input defines or uses, and the definition that it resolves to.
struct Global {
  enum class Home : uint8_t { nowhere, object, library };

  std::string_view name() const { return hashed_name.text(); }
  bool is_defined() const { return home != Home::nowhere; }
  bool is_in_object() const { return home == Home::object; }
  bool is_in_library() const { return home == Home::library; }
  bool is_common() const { return is_in_object() && symbol.st_shndx == elf::kCommon; }
  LibraryId library() const { return static_cast<LibraryId>(object); }
  uint8_t type() const { return ELF64_ST_TYPE(symbol.st_info); }
  void bind_to_library(LibraryId library, uint32_t symbol_index, const elf::Symbol& definition) {
    home = Home::library;
    object = static_cast<ObjectId>(library);
    index = symbol_index;
    symbol = definition;
  }

  HashedName hashed_name;
  elf::Symbol symbol = {};
  ObjectId object = {};  // or the shared library; if it is nowhere, the first object to use it
  uint32_t index = 0;    // of the symbol there
  uint16_t version = VER_NDX_GLOBAL;
  Home home = Home::nowhere;
  uint8_t visibility : 2 = STV_DEFAULT;  // the strictest that any object gives it
  bool is_used : 1 = false;              // by an object, at a time when no object defined it
  bool is_required : 1 = false;          // likewise, and not weakly
  bool is_group_taken : 1 = false;       // a COMDAT group with this signature is in the link
  bool is_alias : 1 = false;             // stands for a local symbol
  bool is_exported : 1 = false;          // the dynamic loader can find it in the image
  bool is_preemptible : 1 = false;       // the dynamic loader decides what it means
  bool is_assigned : 1 = false;          // a flag or script gives its value, so no library is asked
  bool is_mark : 1 = false;              // an address that the linker works out, though it has no section
};

struct SymbolRef {
  ObjectId object;
  uint32_t symbol;
};

// The link's global names, and what each object's non-local symbols are bound to.
class Symbols {
 public:
  Symbols() { globals_.add({}); }

  IdVector<GlobalId, Global>& globals() { return globals_; }
  const IdVector<GlobalId, Global>& globals() const { return globals_; }
  Global& operator[](GlobalId id) { return globals_[id]; }
  const Global& operator[](GlobalId id) const { return globals_[id]; }

  GlobalId find(const HashedName& name) const;
  GlobalId find(std::string_view name) const { return find(HashedName(name)); }
  // Adds the name if it is new. Its text must outlive the link; keep() makes it so.
  GlobalId intern(const HashedName& name);
  GlobalId intern(std::string_view name) { return intern(HashedName(keep(std::string(name)))); }
  std::string_view keep(std::string text) { return kept_texts_.emplace_back(std::move(text)); }
  // Marks a name as one that an archive should supply.
  void require(GlobalId id);
  // An id for any symbol of an object, a local one too.
  GlobalId alias(const Objects& objects, SymbolRef ref);

  // Indexed by symbol, counting from the object's first global.
  std::span<const GlobalId> bindings(ObjectId object) const { return bindings_[object]; }
  GlobalId binding(const Objects& objects, SymbolRef ref) const {
    return bindings_[ref.object][ref.symbol - objects[ref.object].file.first_global()];
  }
  void rebind(const Objects& objects, SymbolRef ref, GlobalId id);

  // The references that are bound to a name with no definition, weak ones too, in the order of the objects.
  std::vector<SymbolRef> unbound(const Objects& objects);
  // The names that are in use and have no definition, in the order of their first use.
  const std::vector<GlobalId>& undefined();

  // The names that a common symbol has defined, in order. A stronger definition may have followed.
  std::span<const GlobalId> commons() const { return commons_; }

  // Enters the objects that are new since the last call: drops repeated COMDAT groups, chooses between
  // definitions, and binds each reference to the name that it spells. Reports duplicates.
  void enter(Objects& objects, const Options& options, Diagnostics& diagnostics);
  // Gives each common symbol room in a new section of the object that asked for the most.
  void allocate_commons(Objects& objects, Options::CommonOrder order = {});

 private:
  using Duplicates = std::vector<std::pair<Global, Global>>;

  auto name_of_global() const {
    return [this](uint32_t number) -> const HashedName& {
      return globals_[static_cast<GlobalId>(number)].hashed_name;
    };
  }
  void take_groups(Object& object, ObjectId id);
  void define(const Object& object, ObjectId id, Duplicates& duplicates);
  std::vector<uint32_t> bind(const Object& object, ObjectId id);
  void use(GlobalId id, const elf::Symbol& symbol, SymbolRef ref);

  IdVector<GlobalId, Global> globals_;
  NameIndex by_name_;
  IdVector<ObjectId, std::vector<GlobalId>> bindings_;
  std::vector<SymbolRef> unbound_;
  std::vector<GlobalId> undefined_;
  std::vector<GlobalId> commons_;
  std::deque<std::string> kept_texts_;
};

inline std::string_view name_of(const Objects& objects, SymbolRef ref) {
  const elf::File& file = objects[ref.object].file;
  return file.symbol_name(file.symbols()[ref.symbol]);
}

constexpr bool is_weak(const elf::Symbol& symbol) { return ELF64_ST_BIND(symbol.st_info) == STB_WEAK; }

}  // namespace wick::ld
