// A partial link gives no addresses and applies no relocation. It joins sections that are alike, and
// renumbers what refers to them. All that a final link decides, such as which strings are equal, is left to
// that.
#include "linker/output/partial.h"

#include <map>
#include <tuple>

#include "common/error.h"
#include "common/size.h"
#include "linker/input/frames.h"
#include "linker/output/compress.h"
#include "linker/output/relocate.h"
#include "linker/tables/decide.h"

namespace wick::ld {
namespace {

constexpr uint64_t kLargestSection = UINT32_MAX;

// The facts that MASM's modules bring hold for the whole object, so they cannot share one with others.
ModuleNote merge_notes(const Objects& objects) {
  ModuleNote merged = {.class_is_guessed = true};
  const Object *first = nullptr, *starter = nullptr;
  for (const Object& object : objects) {
    if (object.is_synthetic()) continue;
    const ModuleNote& note = object.note;
    if (!note.segments.empty())
      throw Error("'{}' is for 16 bits, and -r cannot join such objects", object.name());
    if (first == nullptr) first = &object;
    if (note.is_masm != first->note.is_masm) {
      throw Error(
          "only one of '{}' and '{}' is MASM, which has its own conventions, so -r cannot join them; put "
          "them in an archive",
          first->name(), object.name());
    }
    if (!note.entry.empty()) {
      if (starter != nullptr)
        throw Error("both '{}' and '{}' name an entry point", starter->name(), object.name());
      starter = &object;
      merged.entry = note.entry;
    }
    merged.class_is_guessed &= note.class_is_guessed;
    merged.case_blind |= note.case_blind;
    merged.is_masm |= note.is_masm;
    merged.is_armasm |= note.is_armasm;
    std::ranges::copy(note.conventions, std::back_inserter(merged.conventions));
    std::ranges::copy(note.libraries, std::back_inserter(merged.libraries));
  }
  return merged;
}

class Joiner {
 public:
  Joiner(const Modules& modules, const Options& options)
      : modules_(modules),
        objects_(modules.objects),
        order_(in_image_order(modules.objects)),
        decider_(modules, options),
        result_{modules.target} {
    for (const Object& object : objects_) {
      homes_.add(std::vector<Home>(object.sections.size()));
      numbers_.add(std::vector<uint32_t>(object.file.first_global()));
    }
  }

  elf::Object& result() { return result_; }

  void join_sections() {
    // ELF wants a group before its members.
    for (const ObjectId id : order_) {
      for (const Object::Group& group : objects_[id].groups) {
        if (!group.is_kept) continue;
        groups_.emplace_back(id, &group);
        const uint32_t number =
            add_section({.name = ".group", .type = SHT_GROUP, .alignment = 4, .entry_size = 4});
        for (size_t i = 0; i < group.size(); ++i) homes_[id][group[i]].group = number;
      }
    }
    for (const ObjectId id : order_) {
      for (const bool dependent_ones : {false, true}) {
        for (uint32_t i = 1; i < objects_[id].sections.size(); ++i) {
          const InputSection& section = objects_[id].sections[i];
          if (section.is_kept && ((section.flags & SHF_LINK_ORDER) != 0) == dependent_ones) append(id, i);
        }
      }
    }
  }

  uint32_t add_section(elf::Object::Section section) {
    result_.sections.push_back(std::move(section));
    return result_.sections.size();
  }

  // The entry is looked up by its name, so the labels of the module that names it come first.
  void add_locals() {
    for (uint32_t i = 0; i < result_.sections.size(); ++i)
      result_.symbols.push_back({.st_info = ELF64_ST_INFO(STB_LOCAL, STT_SECTION), .st_shndx = i + 1});
    std::vector<ObjectId> order = order_;
    std::stable_partition(order.begin(), order.end(),
                          [&](ObjectId id) { return !objects_[id].note.entry.empty(); });
    for (const ObjectId id : order) {
      const elf::File& file = objects_[id].file;
      for (uint32_t i = 1; i < file.first_global(); ++i) {
        const elf::Symbol symbol = file.symbols()[i];
        if (is_listed(symbol) && objects_[id].places(symbol))
          numbers_[id][i] = add_symbol(id, symbol, file.symbol_name(symbol));
      }
    }
  }

  // Relocations may add locals, so until those are all known a global's number counts from kGlobal.
  void add_relocations() {
    for (const ObjectId id : order_) {
      const Object& object = objects_[id];
      for (uint32_t index = 1; index < object.sections.size(); ++index) {
        if (!object.sections[index].is_kept) continue;
        for_each_run(object, index, [&](const Run& run) {
          for (uint32_t i = run.first; i < run.end; ++i) add_relocation(id, index, run, i);
        });
      }
    }
    for (const auto& [id, group] : groups_) signatures_.push_back(number_signature(id, *group));
  }

  void add_globals(const Options& options) {
    for (const ObjectId id : order_) {
      for (uint32_t i = 0; i < objects_[id].names.size(); ++i)
        number_global({id, objects_[id].file.first_global() + i});
    }
    const auto first_global = static_cast<uint32_t>(result_.symbols.size());
    for (const SymbolRef ref : globals_) add_global(ref);
    for (const std::string& name : options.wanted_symbols) {
      if (!global_numbers_.contains(index_of(modules_.symbols.find(name))))
        result_.symbols.push_back({result_.symbol_names.add(name), ELF64_ST_INFO(STB_GLOBAL, STT_NOTYPE)});
    }
    const auto settle = [&](uint32_t& number) {
      number = number >= kGlobal ? number - kGlobal + first_global : number;
    };
    for (elf::Object::Section& section : result_.sections) {
      for (elf::Relocation& relocation : section.relocations) settle(relocation.symbol);
    }
    std::ranges::for_each(signatures_, settle);
  }

  // Once every section is there.
  void fill_groups() {
    for (size_t i = 0; i < groups_.size(); ++i) {
      elf::Object::Section& group = result_.sections[i];
      group.link = result_.symbol_table_index();
      group.info = signatures_[i];
      append_value<uint32_t>(group.bytes, GRP_COMDAT);
    }
    uint32_t relocations = result_.first_relocation_index();
    for (uint32_t i = 0; i < result_.sections.size(); ++i) {
      const auto group = group_of_.find(i + 1);
      const bool has_relocations = !result_.sections[i].relocations.empty();
      if (group != group_of_.end()) {
        append_value(section(group->second).bytes, i + 1);
        if (has_relocations) append_value(section(group->second).bytes, relocations);
      }
      if (has_relocations) ++relocations;
    }
  }

 private:
  static constexpr uint32_t kGlobal = 1U << 31;

  // Where an input section went. Sections have their ELF index, which is also that of their symbol.
  struct Home {
    uint32_t section = 0;
    uint32_t group = 0;
    uint64_t offset = 0;
    uint32_t anchor = 0;  // a label at its start
  };

  elf::Object::Section& section(uint32_t index) { return result_.sections[index - 1]; }

  void append(ObjectId id, uint32_t index) {
    const Object& object = objects_[id];
    const InputSection& input = object.sections[index];
    const elf::SectionHeader& header = object.file.sections()[index];
    Home& home = homes_[id][index];
    uint64_t flags = (input.flags & ~SHF_GROUP) | (home.group != 0 ? SHF_GROUP : 0);
    if (input.kind != InputSection::Kind::mergeable) flags &= ~(SHF_MERGE | SHF_STRINGS);
    const bool is_linked = (flags & SHF_LINK_ORDER) != 0 && header.sh_link < object.sections.size();
    const uint32_t link = is_linked ? homes_[id][header.sh_link].section : 0;
    const uint64_t entry_size =
        (flags & SHF_MERGE) != 0 || input.type != SHT_PROGBITS ? header.sh_entsize : 0;
    uint32_t& number = alike_[{input.name, input.type, flags, entry_size, link, home.group}];
    if (number == 0)
      number = add_section({.name = std::string(input.name),
                            .type = input.type,
                            .flags = flags,
                            .entry_size = entry_size,
                            .link = link});
    if (home.group != 0) group_of_[number] = home.group;
    if (object.uses_gnu_symbols || (flags & SHF_GNU_RETAIN) != 0) result_.os_abi = ELFOSABI_GNU;

    elf::Object::Section& output = section(number);
    home.section = number;
    home.offset = align_up(output.reserved_size, input.alignment);
    const Machine& machine = machine_of(*modules_.target);
    if (const uint64_t limit = input.type == SHT_NOBITS ? machine.address_limit : kLargestSection;
        !fits_within(home.offset, input.size, limit)) {
      throw Error("'{}' would be larger than {}: '{}' adds {} to it", input.name, format_size(limit),
                  object.name(), format_size(input.size));
    }
    output.alignment = std::max<uint64_t>(output.alignment, input.alignment);
    output.reserved_size = home.offset + input.size;
    if (input.type == SHT_NOBITS) return;
    output.bytes.resize(output.reserved_size, (flags & SHF_EXECINSTR) != 0 ? machine.code_padding : 0);
    uint8_t* const to = output.bytes.data() + home.offset;
    input.kind == InputSection::Kind::frames ? copy_frames(object, index, to)
                                             : void(copy_bytes(input.bytes, to));
  }

  uint32_t add_symbol(ObjectId id, elf::Symbol symbol, std::string_view name) {
    symbol.st_name = result_.symbol_names.add(name);
    if (symbol.st_shndx < elf::kFirstSpecial) {
      const Home& home = homes_[id][symbol.st_shndx];
      symbol.st_shndx = home.section;
      symbol.st_value += home.offset;
    }
    result_.symbols.push_back(symbol);
    return result_.symbols.size() - 1;
  }

  uint32_t number_global(SymbolRef ref) {
    const auto [entry, is_new] =
        global_numbers_.try_emplace(index_of(modules_.symbols.binding(objects_, ref)), globals_.size());
    if (is_new) globals_.push_back(ref);
    return kGlobal + entry->second;
  }

  void add_global(SymbolRef ref) {
    const Global& global = modules_.symbols[modules_.symbols.binding(objects_, ref)];
    const bool is_defined = global.is_in_object() && objects_[global.object].places(global.symbol);
    const uint8_t used_type = ELF64_ST_TYPE(objects_[ref.object].file.symbols()[ref.symbol].st_info);
    elf::Symbol symbol = {.st_info = static_cast<uint8_t>(
                              ELF64_ST_INFO(global.is_required ? STB_GLOBAL : STB_WEAK, used_type))};
    if (is_defined) symbol = global.symbol;
    symbol.st_other = global.visibility;
    // The definition's own name may go on to give a version.
    add_symbol(global.object, symbol,
               is_defined ? objects_[global.object].file.symbol_name(symbol) : global.name());
  }

  uint32_t number_signature(ObjectId id, const Object::Group& group) {
    const Object& object = objects_[id];
    if (group.signature >= object.file.first_global()) return number_global({id, group.signature});
    if (const uint32_t number = numbers_[id][group.signature]) return number;
    return add_symbol(id, {.st_shndx = elf::kAbsolute},
                      object.label_of(object.file.symbols()[group.signature]));
  }

  void add_relocation(ObjectId id, uint32_t index, const Run& run, uint32_t i) {
    const Object& object = objects_[id];
    const InputSection& input = object.sections[index];
    elf::Relocation relocation = input.relocations[i];
    decider_.check(object, input, relocation, run.end_offset);
    const RelocationKind kind = decider_.kinds()[relocation.type];
    const int64_t addend = with_addend(input, relocation, kind.field).addend;
    elf::Object::Section& output = section(homes_[id][index].section);
    relocation.offset += homes_[id][index].offset + run.shift;
    uint8_t* const field = output.bytes.data() + relocation.offset;
    const elf::Symbol symbol = object.file.symbols()[relocation.symbol];
    if (relocation.symbol >= object.file.first_global()) {
      relocation.symbol = number_global({id, relocation.symbol});
    } else if (relocation.symbol != STN_UNDEF && !object.places(symbol)) {
      if (input.is_loaded() && kind.aim != RelocationKind::Aim::nothing)
        throw Error("'{}' in '{}' uses '{}', which is left out", input.name, object.name(),
                    object.label_of(symbol));
      if (kind.field.size != 0) kind.field.write(field, tombstone(input));
      return;
    } else if (is_listed(symbol) || symbol.st_shndx >= elf::kFirstSpecial) {
      relocation.symbol = numbers_[id][relocation.symbol];
    } else {
      // The section is now a part of another. If the addend cannot say so, a label does.
      Home& home = homes_[id][symbol.st_shndx];
      const auto moved = static_cast<int64_t>(addend + home.offset + symbol.st_value);
      const bool is_offset =
          kind.aim <= RelocationKind::Aim::call || kind.aim == RelocationKind::Aim::module_offset;
      if (moved == addend ||
          (is_offset && (input.relocations.has_addends() || kind.field.holds_addend(moved)))) {
        relocation.symbol = home.section;
        relocation.addend = moved;
        if (!input.relocations.has_addends() && moved != addend) kind.field.write_addend(field, moved);
      } else {
        const uint8_t type = (section(home.section).flags & SHF_TLS) != 0 ? STT_TLS : STT_NOTYPE;
        if (home.anchor == 0)
          home.anchor = add_symbol(id, {.st_info = type, .st_shndx = symbol.st_shndx}, "");
        relocation.symbol = home.anchor;
        section(home.section).flags &= ~(SHF_MERGE | SHF_STRINGS);
      }
    }
    output.relocations.push_back(relocation);
  }

  const Modules& modules_;
  const Objects& objects_;
  std::vector<ObjectId> order_;
  Decider decider_;
  elf::Object result_;
  IdVector<ObjectId, std::vector<Home>> homes_;
  IdVector<ObjectId, std::vector<uint32_t>> numbers_;  // of the local symbols
  std::map<std::tuple<std::string_view, uint32_t, uint64_t, uint64_t, uint32_t, uint32_t>, uint32_t> alike_;
  std::vector<std::pair<ObjectId, const Object::Group*>> groups_;
  std::vector<uint32_t> signatures_;
  std::map<uint32_t, uint32_t> group_of_;
  std::vector<SymbolRef> globals_;  // the first mention of each
  boost::unordered_flat_map<uint32_t, uint32_t> global_numbers_;
};

// What the reader of an object has taken out of it.
void add_descriptions(Joiner& joiner, const Modules& modules, const Options& options,
                      Diagnostics& diagnostics) {
  const Objects& objects = modules.objects;
  uint64_t stack = 0;
  for (const Object& object : objects) {
    if (!fits_within(stack, object.stack_reservation, machine_of(*modules.target).address_limit))
      throw Error("the stack does not fit in memory: '{}' adds {} to it", object.name(),
                  format_size(object.stack_reservation));
    stack += object.stack_reservation;
  }
  if (stack != 0)
    joiner.add_section(
        {.name = ".stack", .type = SHT_NOBITS, .flags = SHF_ALLOC | SHF_WRITE, .reserved_size = stack});
  const bool runs_stack =
      options.executable_stack.value_or(std::ranges::any_of(objects, &Object::asks_for_executable_stack));
  joiner.add_section({.name = ".note.GNU-stack", .flags = runs_stack ? uint64_t{SHF_EXECINSTR} : 0});
  if (std::ranges::all_of(objects, &Object::is_compiled))
    joiner.add_section({.name = ".comment", .bytes = {0}});
  if (Bytes note = write_module_note(merge_notes(objects)); !note.empty())
    joiner.add_section({std::string(ModuleNote::kSectionName), SHT_NOTE, 0, 4, std::move(note)});
  if (const auto describe = machine_of(*modules.target).describe_processor) {
    if (elf::Object::Section section = describe(modules, diagnostics); !section.bytes.empty())
      joiner.add_section(std::move(section));
  }
}

void compress_debug_sections(elf::Object& object, const Options& options) {
  for (elf::Object::Section& section : object.sections) {
    if (section.bytes.empty() || !is_to_compress(section, options)) continue;
    const Block whole = {0, section.bytes.size(), [&](uint8_t* to, auto&) { copy_bytes(section.bytes, to); }};
    std::vector<RelocationFailure> none;
    section.bytes = compress_section(*object.target, section.alignment, {&whole, 1}, Workers(), none);
    section.flags |= SHF_COMPRESSED;
    section.alignment = object.target->address_size;
  }
}

}  // namespace

Bytes link_partially(Modules& modules, const Options& options, Diagnostics& diagnostics) {
  for (const Library& library : modules.libraries.all()) {
    if (library.shared() != nullptr)
      throw Error("'{}' is a shared library, which -r cannot join; name it in the final link",
                  library.name());
  }
  for (Object& object : modules.objects) trim_frames(object);
  Joiner joiner(modules, options);
  joiner.join_sections();
  joiner.add_locals();
  joiner.add_relocations();
  joiner.add_globals(options);
  add_descriptions(joiner, modules, options, diagnostics);
  joiner.fill_groups();
  compress_debug_sections(joiner.result(), options);
  return elf::write_object(joiner.result());
}

}  // namespace wick::ld
