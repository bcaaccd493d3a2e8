#include "linker/symbols/entry.h"

#include <algorithm>
#include <cstdlib>
#include <tuple>

#include "linker/clib/c_library.h"
#include "linker/clib/start.h"
#include "linker/link.h"
#include "linker/machine/machine.h"
#include "linker/runtime/bundled.h"
#include "linker/symbols/undefined.h"

namespace wick::ld {
namespace {

// What Microsoft's linker starts at, or a Visual Studio project is commonly told to.
constexpr std::string_view kMasmEntries[] = {"mainCRTStartup", "WinMainCRTStartup", "WinMain", "start"};
// What Keil's start-up files begin at, or call.
constexpr std::string_view kArmasmEntries[] = {"_start", "Reset_Handler", "__main", "main", "start", "Start"};

bool has_armasm(const Objects& objects) {
  return std::ranges::any_of(objects, [](const Object& object) { return object.note.is_armasm; });
}

bool is_code(const InputSection& section) { return section.is_kept && (section.flags & SHF_EXECINSTR) != 0; }

// A program for ARMSim ends with `swi 0x11`, and need not make anything global.
bool is_for_armsim(const Objects& objects) {
  constexpr uint32_t kExit = 0x0f000011, kCondition = 0xf0000000;
  for (const Object& object : objects) {
    for (const InputSection& section : object.sections) {
      if (object.origin != Object::Origin::named || !is_code(section)) continue;
      for (size_t at = 0; at + 4 <= section.bytes.size(); at += 4) {
        if ((load<uint32_t>(&section.bytes[at]) & ~kCondition) == kExit) return true;
      }
    }
  }
  return false;
}

// A file that exports something is a part of a program, or has misspelt its entry.
bool exports_nothing(const Objects& objects) {
  return std::ranges::none_of(objects, [](const Object& object) {
    return object.origin == Object::Origin::named && object.defined_count != 0;
  });
}

std::optional<SymbolRef> find_first_instruction(const Objects& objects, std::string_view marker) {
  for (const ObjectId id : in_image_order(objects)) {
    const Object& object = objects[id];
    std::optional<std::tuple<uint32_t, uint64_t, uint32_t>> first;
    for (uint32_t i = 1; object.origin == Object::Origin::named && i < object.file.first_global(); ++i) {
      const elf::Symbol symbol = object.file.symbols()[i];
      if (symbol.st_shndx >= object.sections.size() || !is_code(object.sections[symbol.st_shndx])) continue;
      const std::tuple own(symbol.st_shndx, symbol.st_value, i);
      if (object.file.symbol_name(symbol).starts_with(marker)) first = std::min(first.value_or(own), own);
    }
    if (first) return SymbolRef{id, std::get<2>(*first)};
  }
  return std::nullopt;
}

class EntryChooser {
 public:
  EntryChooser(Resolver& resolver, const Options& options, Diagnostics& diagnostics)
      : resolver_(resolver), modules_(resolver.modules()), options_(options), diagnostics_(diagnostics) {}

  Entry from_flag(const std::string& name);
  // Returns nothing if no source names an entry.
  std::optional<Entry> from_source();
  // Likewise, if it is no program for a bare board.
  std::optional<Entry> for_bare_board();
  Entry by_convention();
  Entry for_raw_format();

 private:
  // Ids, since finding a name may add objects.
  std::vector<ObjectId> modules_with_end_labels() const;
  GlobalId find_end_label(ObjectId id);
  Entry add_start_stub(GlobalId callee);
  Entry begin_at(GlobalId label);
  Entry begin_on_board(GlobalId label);
  Entry report_missing(std::string_view name, Diagnostic& error);

  Resolver& resolver_;
  Modules& modules_;
  const Options& options_;
  Diagnostics& diagnostics_;
  Sites sites_;
};

std::vector<ObjectId> EntryChooser::modules_with_end_labels() const {
  std::vector<ObjectId> ids;
  for (const Object& object : modules_.objects) {
    if (!object.note.entry.empty()) ids.push_back(modules_.objects.id_of(object));
  }
  return ids;
}

GlobalId EntryChooser::find_end_label(ObjectId id) {
  const Object& object = modules_.objects[id];
  if (const uint32_t local = object.find_local(object.note.entry))
    return modules_.symbols.alias(modules_.objects, {id, local});
  return resolver_.find(std::string(object.note.entry), Spelling::of(object));
}

Entry EntryChooser::add_start_stub(GlobalId callee) {
  if (const GlobalId start = start_through_c(resolver_, options_, callee, Arrival::call);
      start != GlobalId::none)
    return {start};
  if (const auto [object, section] = find_section_to_start(modules_); object != nullptr) {
    diagnostics_
        .error({object->name()}, "'{}' holds {}, and the link has no C library to {}", section->name,
               (section->flags & SHF_TLS) != 0 ? "thread-local variables" : "constructors or destructors",
               (section->flags & SHF_TLS) != 0 ? "set them up" : "call them")
        .help("add -lc, or link through gcc; or begin at a '_start' of your own that does so");
  }
  const Machine& machine = machine_of(*modules_.target);
  elf::Object stub = {modules_.target, {{.name = ".text", .flags = SHF_ALLOC | SHF_EXECINSTR}}};
  elf::Object::Section& text = stub.sections.front();
  text.alignment = machine.code_marker.empty() ? 1 : 4;
  stub.symbols.push_back({.st_name = stub.symbol_names.add(kStartStubName),
                          .st_info = ELF64_ST_INFO(STB_LOCAL, STT_FUNC),
                          .st_shndx = 1});
  if (!machine.code_marker.empty())
    stub.symbols.push_back({.st_name = stub.symbol_names.add(machine.code_marker), .st_shndx = 1});
  std::vector<GlobalId> uses;
  const auto append = [&](const Machine::Code& code, GlobalId to) {
    elf::Relocation& relocation = text.relocations.emplace_back(code.relocation);
    relocation.offset += text.bytes.size();
    relocation.symbol = stub.symbols.size();
    stub.symbols.push_back({.st_info = ELF64_ST_INFO(STB_GLOBAL, STT_NOTYPE)});
    uses.push_back(to);
    append_bytes(text.bytes, code.bytes);
  };
  const bool is_bare = has_armasm(modules_.objects);
  append(is_bare ? machine.call : machine.call_main, callee);
  if (const GlobalId exit = modules_.symbols.find(HashedName(kRuntimeExit, true));
      modules_.symbols[exit].is_defined()) {
    append(machine.jump, exit);
  } else {
    append_bytes(text.bytes, machine.exit);
  }
  stub.symbols[1].st_size = text.bytes.size();
  const ObjectId id = resolver_.add_synthetic("(start-up code)", stub, uses);
  return {modules_.symbols.alias(modules_.objects, {id, 1}), 0, {.is_bare = is_bare}};
}

Entry EntryChooser::begin_at(GlobalId label) {
  const GlobalId start = start_through_c(resolver_, options_, label, Arrival::jump);
  return {start != GlobalId::none ? start : label};
}

// One that uses the C library needs Linux after all.
Entry EntryChooser::begin_on_board(GlobalId label) {
  Entry entry = begin_at(label);
  entry.image_note.is_bare = entry.global == label;
  return entry;
}

Entry EntryChooser::report_missing(std::string_view name, Diagnostic& error) {
  suggest_definition(resolver_, name, sites_, error);
  return {};
}

// As with GNU ld, control arrives at the symbol itself, with the stack as the kernel made it. Only a label
// that its source gave to END is called.
Entry EntryChooser::from_flag(const std::string& name) {
  const GlobalId global = resolver_.find(name);
  for (const ObjectId id : modules_with_end_labels()) {
    const GlobalId label = find_end_label(id);
    if (label != GlobalId::none && (label == global || modules_.objects[id].note.entry == name))
      return modules_.objects[id].note.is_armasm ? begin_on_board(label) : add_start_stub(label);
  }
  if (modules_.symbols[global].is_in_object()) return {global, 0, {.is_bare = has_armasm(modules_.objects)}};
  if (const GlobalId set = modules_.symbols.find(name); modules_.symbols[set].is_assigned) return {set};

  char* end = nullptr;
  const uint64_t address = std::strtoull(name.c_str(), &end, 0);
  if (*end == '\0' && address < machine_of(*modules_.target).address_limit) return {GlobalId::none, address};
  return report_missing(
      name, diagnostics_.error({}, "the entry point '{}', named by {}, is not a global symbol", name,
                               options_.entry_origin));
}

std::optional<Entry> EntryChooser::from_source() {
  std::optional<ObjectId> first;
  GlobalId label = GlobalId::none;
  for (const ObjectId id : modules_with_end_labels()) {
    const GlobalId own = find_end_label(id);
    const Object& object = modules_.objects[id];
    if (own == GlobalId::none) {
      return report_missing(
          object.note.entry,
          diagnostics_.error({object.name()}, "the entry point '{}', named by END, is not defined",
                             object.note.entry));
    }
    if (!first) {
      first = id, label = own;
    } else if (own != label && object.note.is_armasm) {
      diagnostics_.error({object.name()}, "this file has a second ENTRY")
          .note({modules_.objects[*first].name()}, "the first is here")
          .help("keep ENTRY only in the file where the program begins");
    } else if (own != label) {
      diagnostics_.error({object.name()}, "END names a second entry point, '{}'", object.note.entry)
          .note({modules_.objects[*first].name()}, "END names '{}' here", modules_.objects[*first].note.entry)
          .help("only the main module's END takes a label; end the others with a plain END");
    }
  }
  if (!first) return std::nullopt;
  return modules_.objects[*first].note.is_armasm ? begin_on_board(label) : add_start_stub(label);
}

std::optional<Entry> EntryChooser::for_bare_board() {
  const std::string_view marker = machine_of(*modules_.target).code_marker;
  if (marker.empty()) return std::nullopt;
  const Objects& objects = modules_.objects;
  const auto find_global = [&](std::string_view name) {
    const GlobalId global = resolver_.find(name);
    return modules_.symbols[global].is_in_object() ? global : GlobalId::none;
  };
  std::optional<SymbolRef> start;
  if (has_armasm(objects)) {
    for (const std::string_view name : kArmasmEntries) {
      if (const GlobalId global = find_global(name); global != GlobalId::none)
        return name == "main" ? add_start_stub(global) : begin_on_board(global);
    }
  } else {
    if (find_global("_start") != GlobalId::none || find_global("main") != GlobalId::none) return std::nullopt;
    start = find_local(objects, "_start");
    if (!start) start = find_local(objects, "main");
    if ((start || !exports_nothing(objects)) && !is_for_armsim(objects)) return std::nullopt;
  }
  if (!start) start = find_first_instruction(objects, marker);
  if (!start) return std::nullopt;
  return begin_on_board(modules_.symbols.alias(objects, *start));
}

Entry EntryChooser::by_convention() {
  const auto is_masm = [&](GlobalId id) {
    return modules_.symbols[id].is_in_object() && modules_.objects[modules_.symbols[id].object].note.is_masm;
  };
  for (const std::string_view name : {"_start", "main"}) {
    const GlobalId global = resolver_.find(name);
    if (modules_.symbols[global].is_in_object())
      return name == "main" ? add_start_stub(global) : begin_at(global);
    if (find_local(modules_.objects, name)) {
      return report_missing(
          name, diagnostics_.error({}, "'{}' is not global, so the program has no entry point", name));
    }
  }
  for (const std::string_view name : kMasmEntries) {
    if (const GlobalId global = resolver_.find(name); is_masm(global)) return add_start_stub(global);
  }
  Diagnostic& error =
      diagnostics_.error({}, "the program has no entry point: nothing defines '_start' or 'main'");
  if (!suggest_definition(resolver_, "_start", sites_, error) &&
      !suggest_definition(resolver_, "main", sites_, error)) {
    if (modules_.target == &kArm) {
      error.help("define one and make it global{}",
                 options_.has_entry_flag ? ", or name another label with -e" : "");
    } else {
      error.help("define one and make it global, or name another label with {}MASM's END",
                 options_.has_entry_flag ? "-e or " : "");
    }
  }
  return {};
}

// A binary has no place for one, and HEX can do without.
Entry EntryChooser::for_raw_format() {
  if (!options_.entry.empty() && options_.format == Options::Format::ihex) return from_flag(options_.entry);
  const std::vector<ObjectId> ids = modules_with_end_labels();
  if (options_.entry.empty() && !ids.empty()) return {find_end_label(ids.front())};
  return {resolver_.find(options_.entry.empty() ? "_start" : options_.entry)};
}

Entry find_entry(Resolver& resolver, const Options& options, Diagnostics& diagnostics) {
  EntryChooser chooser(resolver, options, diagnostics);
  if (options.is_raw()) return chooser.for_raw_format();
  if (!options.entry.empty()) return chooser.from_flag(options.entry);
  if (options.output == Options::Output::shared) return {};
  if (const std::optional<Entry> entry = chooser.from_source()) return *entry;
  if (const std::optional<Entry> entry = chooser.for_bare_board()) return *entry;
  return chooser.by_convention();
}

}  // namespace

Entry choose_entry(Resolver& resolver, const Options& options, Diagnostics& diagnostics) {
  Entry entry = find_entry(resolver, options, diagnostics);
  entry.image_note.is_armasm = has_armasm(resolver.modules().objects);
  return entry;
}

}  // namespace wick::ld
