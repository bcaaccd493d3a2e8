#include "linker/tables/slots.h"

#include <algorithm>

#include "common/error.h"
#include "linker/program.h"
#include "linker/symbols/marks.h"

namespace wick::ld {
namespace {

// .got.plt begins with the address of .dynamic and two words of the loader's.
constexpr uint32_t kReservedCallSlots = 3;

uint64_t key_of(SymbolRef ref) { return uint64_t{index_of(ref.object)} << 32 | ref.symbol; }

}  // namespace

Slots::Entry& Slots::entry_for(GlobalId id) {
  const auto [found, is_new] = by_global_.try_emplace(index_of(id), entries_.size());
  if (is_new) entries_.push_back({id});
  return entries_[found->second];
}

const Slots::Entry* Slots::find(GlobalId id) const {
  const auto found = by_global_.find(index_of(id));
  return found == by_global_.end() ? nullptr : &entries_[found->second];
}

const Slots::Entry& Slots::at(const Modules& modules, SymbolRef ref) const {
  const bool is_local = ref.symbol < modules.objects[ref.object].file.first_global();
  const GlobalId id = is_local ? local_ids_.at(key_of(ref)) : modules.symbols.binding(modules.objects, ref);
  return entries_[by_global_.at(index_of(id))];
}

bool Slots::has_offset_slots() const {
  return std::ranges::any_of(entries_, [](const Entry& entry) { return entry.offset_slot != kNone; });
}

void Slots::add_words(Entry& entry, const Global& global, const Machine& machine, const Options& options) {
  using enum Word::Value;
  const Machine::DynamicTypes& types = machine.dynamic;
  const GlobalId id = entry.global;
  const bool is_foreign = global.is_preemptible;
  const bool is_shared = options.output == Options::Output::shared;
  const auto add = [&](Scan::Need need, uint32_t& index, std::initializer_list<Word> words) {
    if ((entry.needs & need) == 0) return;
    index = words_.size();
    words_.insert(words_.end(), words);
  };
  if (is_foreign) {
    add(Scan::kSlot, entry.slot, {{zero, id, types.slot, true}});
    add(Scan::kOffsetSlot, entry.offset_slot, {{zero, id, types.thread_offset, true}});
    add(Scan::kVariableSlot, entry.variable_slot,
        {{zero, id, types.module, true}, {zero, id, types.module_offset, true}});
    add(Scan::kDescriptor, entry.descriptor, {{zero, id, types.descriptor, true}, {zero}});
    return;
  }
  const bool is_constant =
      !global.is_defined() || (global.symbol.st_shndx == elf::kAbsolute && !global.is_mark);
  const bool moves = options.is_position_independent() && !is_constant;
  add(Scan::kSlot, entry.slot, {{address, id, moves ? types.relative : 0}});
  if (moves && entry.slot != kNone) ++relative_word_count_;
  add(Scan::kOffsetSlot, entry.offset_slot,
      {is_shared ? Word{module_offset, id, types.thread_offset} : Word{thread_offset, id}});
  // The program itself is always module 1.
  add(Scan::kVariableSlot, entry.variable_slot,
      {is_shared ? Word{zero, id, types.module} : Word{one}, {module_offset, id}});
  add(Scan::kDescriptor, entry.descriptor, {{module_offset, id, types.descriptor}, {module_offset, id}});
}

// The library's other names for the variable, as `environ` has, must lead to the copy too.
void Slots::add_copy(Modules& modules, GlobalId id, Tables& tables) {
  const Global original = modules.symbols[id];
  const SharedLibrary& library = *modules.libraries[original.library()].shared();
  if (original.symbol.st_size == 0) {
    throw Error(
        "'{0}' in '{1}' has no size, so the program cannot hold a copy of it; give it its size there, as in "
        "'global {0}:data 4', or reach it through the GOT ('wrt ..got', or -fPIC)",
        original.name(), library.file().name());
  }
  if (ELF64_ST_VISIBILITY(original.symbol.st_other) == STV_PROTECTED) {
    throw Error(
        "'{}' in '{}' is protected, so the program must reach it through the GOT ('wrt ..got', or -fPIC)",
        original.name(), library.file().name());
  }
  const bool is_constant = library.is_read_only(original.symbol);
  const TableId copy =
      tables.add({is_constant ? ".data.rel.ro" : ".bss", is_constant ? uint32_t{SHT_PROGBITS} : SHT_NOBITS,
                  SHF_ALLOC | SHF_WRITE, static_cast<uint32_t>(library.alignment_of(original.symbol))},
                 original.symbol.st_size);
  copies_.push_back(id);
  entry_for(id).copy = copy;
  for (uint32_t i = 1; i < library.symbols().size(); ++i) {
    const elf::Symbol symbol = library.symbols()[i];
    if (symbol.st_value != original.symbol.st_value || symbol.st_shndx != original.symbol.st_shndx ||
        symbol.st_size == 0 || !library.offers(i)) {
      continue;
    }
    const GlobalId other = modules.symbols.intern(HashedName(library.name_of(symbol)));
    Global& global = modules.symbols[other];
    if (!global.is_defined()) global.bind_to_library(original.library(), i, symbol);
    if (global.is_in_library() && global.library() == original.library()) entry_for(other).copy = copy;
  }
}

Slots::Slots(Modules& modules, Scan scan, Tables& tables, const Options& options) : scan_(std::move(scan)) {
  const Machine& machine = machine_of(*modules.target);
  for (uint32_t i = 0; i < scan_.needs.size(); ++i) {
    if (scan_.needs[i] != 0) entry_for(static_cast<GlobalId>(i)).needs = scan_.needs[i];
  }
  for (const auto& [ref, needs] : scan_.local_needs) {
    const auto [found, is_new] = local_ids_.try_emplace(key_of(ref));
    if (is_new && ref.symbol != STN_UNDEF) found->second = modules.symbols.alias(modules.objects, ref);
    entry_for(found->second).needs |= needs;
  }

  for (size_t i = 0; i < entries_.size(); ++i) {  // NOLINT(modernize-loop-convert): a copy adds entries
    Entry& entry = entries_[i];
    const Global& global = modules.symbols[entry.global];
    add_words(entry, global, machine, options);
    if ((entry.needs & Scan::kCall) != 0) {
      entry.is_indirect = !global.is_preemptible;
      std::vector<GlobalId>& list = entry.is_indirect ? indirect_calls_ : calls_;
      entry.call = list.size();
      list.push_back(entry.global);
    }
    if ((entry.needs & Scan::kCopy) != 0 && entry.copy == TableId::none)
      add_copy(modules, entry.global, tables);
  }
  if (scan_.needs_module_slot) {
    // In a program, offsets count from the thread pointer, whether or not the code that adds them was
    // rewritten.
    using enum Word::Value;
    const bool is_shared = options.output == Options::Output::shared;
    module_slot_ = words_.size();
    words_.push_back(is_shared ? Word{zero, GlobalId::none, machine.dynamic.module} : Word{one});
    words_.push_back({is_shared ? zero : block_size});
  }
  add_tables(modules, tables, options);
}

void Slots::add_tables(const Modules& modules, Tables& tables, const Options& options) {
  const Machine::Plt& plt = machine_of(*modules.target).plt;
  const uint32_t word = modules.target->address_size;
  const bool has_loader = is_dynamic(modules, options);
  const size_t call_count = calls_.size() + indirect_calls_.size();
  if (has_loader || call_count != 0) {
    got_plt_ = tables.add({".got.plt", SHT_PROGBITS, SHF_ALLOC | SHF_WRITE, word, word},
                          (kReservedCallSlots + call_count) * word, [](const Program& program, uint8_t* to) {
                            program.slots.write_call_slots(program, to);
                          });
  } else if (words_.empty() &&
             (scan_.uses_table || modules.symbols[modules.symbols.find(kGotMark)].is_mark)) {
    words_.push_back(
        {Word::Value::zero});  // code that only measures from the table needs it to have an address
  }
  if (!words_.empty()) {
    // In a static image every word is known, so the table is constant data.
    const uint32_t flags = SHF_ALLOC | (has_loader ? SHF_WRITE : 0);
    got_ = tables.add({".got", SHT_PROGBITS, flags, word, word}, words_.size() * word,
                      [](const Program& program, uint8_t* to) {
                        for (const Word& own : program.slots.words_)
                          to = program.store_word(to, value_of(program, own));
                      });
  }

  const auto add_code = [&](std::string_view name, size_t count, bool is_indirect) {
    if (count == 0) return TableId::none;
    const size_t start = is_indirect ? 0 : plt.header_size;
    const auto write = [&plt, count, is_indirect, start](const Program& program, uint8_t* to) {
      Machine::PltEntry header = program.slots.plt_entry(program, 0, is_indirect);
      header.address = header.header;
      if (!is_indirect) plt.write_header(header, to);
      for (uint32_t i = 0; i < count; ++i) {
        (is_indirect ? plt.write_indirect_entry : plt.write_entry)(
            program.slots.plt_entry(program, i, is_indirect), to + start + size_t{i} * plt.entry_size);
      }
    };
    return tables.add({name, SHT_PROGBITS, SHF_ALLOC | SHF_EXECINSTR, 16, plt.entry_size},
                      start + count * plt.entry_size, write);
  };
  plt_ = add_code(".plt", calls_.size(), false);
  indirect_plt_ = add_code(".iplt", indirect_calls_.size(), true);
}

void Slots::add_relocation_tables(const Target& target, Tables& tables, TableId dynamic_symbols) {
  const auto add = [&](std::string_view rela_name, std::string_view rel_name, size_t count,
                       Tables::Writer writer) {
    const auto size = static_cast<uint32_t>(elf::record_size<elf::Relocation>(target));
    if (count == 0) return TableId::none;
    return tables.add(
        {target.uses_rela ? rela_name : rel_name, target.uses_rela ? uint32_t{SHT_RELA} : SHT_REL, SHF_ALLOC,
         target.address_size, size, dynamic_symbols},
        count * size, std::move(writer));
  };
  const size_t word_count =
      std::ranges::count_if(words_, [](const Word& word) { return word.dynamic_type != 0; });
  const bool is_static = dynamic_symbols == TableId::none;
  binds_indirect_calls_early_ = !is_static && !machine_of(target).plt.takes_ifuncs;
  const size_t early_count = binds_indirect_calls_early_ ? indirect_calls_.size() : 0;
  relocations_ = add(
      ".rela.dyn", ".rel.dyn",
      scan_.relative_sites.size() + scan_.symbolic_sites.size() + word_count + copies_.size() + early_count,
      [](const Program& program, uint8_t* to) { program.slots.write_relocations(program, to); });
  // With no loader, the C library's start-up code finds them by the bounds of this section.
  call_relocations_ =
      add(is_static ? ".rela.iplt" : ".rela.plt", is_static ? ".rel.iplt" : ".rel.plt",
          calls_.size() + indirect_calls_.size() - early_count,
          [](const Program& program, uint8_t* to) { program.slots.write_call_relocations(program, to); });
}

uint64_t Slots::table_address(const Program& program) const {
  return program.address_of(got_plt_ != TableId::none ? got_plt_ : got_);
}

uint64_t Slots::word_address(const Program& program, uint32_t index) const {
  return program.address_of(got_) + uint64_t{index} * program.target().address_size;
}

Machine::PltEntry Slots::plt_entry(const Program& program, uint32_t index, bool is_indirect) const {
  const Machine::Plt& plt = machine_of(program.target()).plt;
  const uint64_t first =
      is_indirect ? program.address_of(indirect_plt_) : program.address_of(plt_) + plt.header_size;
  const uint64_t slot = kReservedCallSlots + (is_indirect ? calls_.size() : 0) + index;
  return {first + uint64_t{index} * plt.entry_size,
          program.address_of(got_plt_) + slot * program.target().address_size,
          program.address_of(plt_),
          program.address_of(got_plt_),
          index,
          program.options.is_position_independent()};
}

uint64_t Slots::call_address(const Program& program, const Entry& entry) const {
  return plt_entry(program, entry.call, entry.is_indirect).address;
}

uint64_t Slots::value_of(const Program& program, const Word& word) {
  const uint64_t address = program.addresses[word.global];
  switch (word.value) {
    case Word::Value::one: return 1;
    case Word::Value::address: return address;
    case Word::Value::thread_offset: return address - program.thread_pointer;
    case Word::Value::module_offset: return address - program.thread_block;
    case Word::Value::block_size: return program.thread_pointer - program.thread_block;
    default: return 0;
  }
}

void Slots::write_call_slots(const Program& program, uint8_t* to) const {
  to = program.store_word(to, program.layout.find_segment(PT_DYNAMIC).p_vaddr);
  for (uint32_t i = 1; i < kReservedCallSlots; ++i) to = program.store_word(to, 0);
  for (uint32_t i = 0; i < calls_.size(); ++i)
    to = program.store_word(to,
                            machine_of(program.target()).plt.unbound_address(plt_entry(program, i, false)));
  for (const GlobalId id : indirect_calls_) to = program.store_word(to, program.locate(id).address);
}

// The relative ones come first, so that the loader can apply them in a loop of their own.
void Slots::write_relocations(const Program& program, uint8_t* to) const {
  const Machine::DynamicTypes& types = machine_of(program.target()).dynamic;
  const auto write = [&](uint64_t address, uint32_t type, GlobalId symbol, uint64_t addend) {
    to = elf::store_record(program.target(), to,
                           elf::Relocation{address, type, program.dynamic_symbols.index_of(symbol),
                                           static_cast<int64_t>(addend)});
  };
  const auto address_of = [&](const Scan::Site& site) {
    return program.layout.placements[site.ref.object][site.section].address + site.offset;
  };
  const auto write_words = [&](bool relative) {
    for (uint32_t i = 0; i < words_.size(); ++i) {
      const Word& word = words_[i];
      if (word.dynamic_type == 0 || (word.dynamic_type == types.relative) != relative) continue;
      write(word_address(program, i), word.dynamic_type, word.is_symbolic ? word.global : GlobalId::none,
            value_of(program, word));
    }
  };
  for (const Scan::Site& site : scan_.relative_sites)
    write(address_of(site), site.type, GlobalId::none, program.address_of(site.ref, site.addend));
  write_words(true);
  write_words(false);
  for (const Scan::Site& site : scan_.symbolic_sites)
    write(address_of(site), site.type, program.modules->symbols.binding(program.modules->objects, site.ref),
          site.addend);
  for (const GlobalId id : copies_) write(program.addresses[id], types.copy, id, 0);
  if (binds_indirect_calls_early_) write_indirect_relocations(program, to);
}

// An IFUNC's resolver may call through the PLT, so its relocation comes last.
void Slots::write_call_relocations(const Program& program, uint8_t* to) const {
  const Machine::DynamicTypes& types = machine_of(program.target()).dynamic;
  for (uint32_t i = 0; i < calls_.size(); ++i) {
    to = elf::store_record(program.target(), to,
                           elf::Relocation{plt_entry(program, i, false).slot, types.call_slot,
                                           program.dynamic_symbols.index_of(calls_[i])});
  }
  if (!binds_indirect_calls_early_) write_indirect_relocations(program, to);
}

void Slots::write_indirect_relocations(const Program& program, uint8_t* to) const {
  const Machine::DynamicTypes& types = machine_of(program.target()).dynamic;
  for (uint32_t i = 0; i < indirect_calls_.size(); ++i) {
    to = elf::store_record(program.target(), to,
                           elf::Relocation{plt_entry(program, i, true).slot, types.indirect, 0,
                                           static_cast<int64_t>(program.locate(indirect_calls_[i]).address)});
  }
}

}  // namespace wick::ld
