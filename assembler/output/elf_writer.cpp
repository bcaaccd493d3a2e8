#include "assembler/output/elf_writer.h"

#include "assembler/core/section_writer.h"
#include "common/dos_file.h"
#include "common/elf_object.h"
#include "common/module_note.h"

namespace wick::as {
namespace {

constexpr std::string_view kStackNote = ".note.GNU-stack";

// The relocations that `wrt` asks for.
struct ViaRelocation {
  Cpu cpu;
  Via via;
  Formula formula;
  uint8_t size;
  uint32_t number;
};

constexpr ViaRelocation kViaRelocations[] = {
    {Cpu::x86_64, Via::plt, Formula::pc_relative, 4, R_X86_64_PLT32},
    {Cpu::x86_64, Via::got, Formula::pc_relative, 4, R_X86_64_GOTPCREL},
    {Cpu::x86_64, Via::got, Formula::pc_relative, 8, R_X86_64_GOTPCREL64},
    {Cpu::x86_64, Via::got, Formula::absolute, 4, R_X86_64_GOT32},
    {Cpu::x86_64, Via::got, Formula::absolute, 8, R_X86_64_GOT64},
    {Cpu::x86_64, Via::got_pc, Formula::absolute, 4, R_X86_64_GOTPC32},
    {Cpu::x86_64, Via::got_pc, Formula::absolute, 8, R_X86_64_GOTPC64},
    {Cpu::x86_64, Via::got_offset, Formula::absolute, 8, R_X86_64_GOTOFF64},
    {Cpu::x86_64, Via::got_tp_offset, Formula::pc_relative, 4, R_X86_64_GOTTPOFF},
    {Cpu::x86_32, Via::segment, Formula::absolute, 2, dos::kFrameRelocation},
    {Cpu::x86_32, Via::own_segment, Formula::absolute, 2, dos::kSegmentRelocation},
    {Cpu::x86_32, Via::plt, Formula::pc_relative, 4, R_386_PLT32},
    {Cpu::x86_32, Via::got, Formula::absolute, 4, R_386_GOT32},
    {Cpu::x86_32, Via::got_pc, Formula::absolute, 4, R_386_GOTPC},
    {Cpu::x86_32, Via::got_offset, Formula::absolute, 4, R_386_GOTOFF},
    {Cpu::x86_32, Via::tls_initial_exec, Formula::absolute, 4, R_386_TLS_IE},
};

std::optional<uint32_t> relocation_for(const Target& target, Via via, Formula formula, Field field) {
  if (via == Via::none || via == Via::symbol) {
    const RelocationType* type = choose_relocation(target, formula, field);
    return type != nullptr ? std::optional(type->number) : std::nullopt;
  }
  for (const ViaRelocation& row : kViaRelocations) {
    if (row.cpu == target.cpu && row.via == via && row.formula == formula && row.size == field.size)
      return row.number;
  }
  return std::nullopt;
}

class ObjectBuilder {
 public:
  ObjectBuilder(const Program& program, Evaluator& evaluator, Reporter& reporter)
      : program_(program),
        evaluator_(evaluator),
        reporter_(reporter),
        object_{.target = program.target, .os_abi = program.os_abi} {}

  // The order is ELF's: the file, the sections, the locals, the rest.
  void add_symbols(std::string_view source_name, size_t section_count) {
    object_.symbols.reserve(program_.symbols.size() + section_count + 1);
    object_.symbols.push_back(
        {object_.symbol_names.add(source_name), ELF64_ST_INFO(STB_LOCAL, STT_FILE), 0, elf::kAbsolute});
    for (uint16_t next = 1; section_indices_.size() < section_count;) {
      const auto id = static_cast<SectionId>(section_indices_.size());
      const bool is_written = index_of(id) >= program_.sections.size() || !program_.sections[id].is_scratch;
      section_indices_.push_back(is_written ? next : SHN_UNDEF);
      if (is_written) object_.symbols.push_back({0, ELF64_ST_INFO(STB_LOCAL, STT_SECTION), 0, next++});
    }
    indices_.resize(program_.symbols.size());
    for (const bool locals : {true, false}) {
      for (const Symbol& symbol : program_.symbols) {
        if (symbol.name != NameId::none && symbol.is_listed &&
            (symbol.binding == Symbol::Binding::local) == locals)
          add_symbol(symbol);
      }
    }
  }

  void add_section(elf::Object::Section section, SectionContents contents) {
    section.bytes = std::move(contents.bytes);
    section.reserved_size = contents.size;
    section.relocations.reserve(contents.references.size());
    for (const Reference& reference : contents.references) add_relocation(section, reference);
    object_.sections.push_back(std::move(section));
  }

  void add_notes() {
    std::vector<ModuleNote::Segment> segments = program_.segments;
    for (size_t i = 0; i < segments.size(); ++i) segments[i].section = section_indices_[i];
    Bytes note =
        write_module_note({std::string(program_.name_of(program_.entry)), program_.target_is_guessed,
                           program_.is_case_blind, program_.is_masm, program_.conventions, program_.libraries,
                           std::move(segments), program_.has_dos_order, program_.is_com, program_.is_armasm});
    if (!note.empty())
      object_.sections.push_back({std::string(ModuleNote::kSectionName), SHT_NOTE, 0, 4, std::move(note)});
    if (std::ranges::find(object_.sections, kStackNote, &elf::Object::Section::name) ==
        object_.sections.end()) {
      object_.sections.push_back({std::string(kStackNote)});
    }
  }

  uint32_t index_in_object(SectionId id) const { return section_indices_[index_of(id)]; }
  const elf::Object& object() const { return object_; }

 private:
  static constexpr uint32_t kFileSymbol = 1;  // the sections' symbols follow

  // Sets the section and value. False for a symbol that the object does not list.
  bool locate(const Symbol& symbol, elf::Symbol& record) {
    switch (symbol.kind) {
      case Symbol::Kind::undefined:
      case Symbol::Kind::broken: return false;
      case Symbol::Kind::external: return symbol.is_used;
      case Symbol::Kind::common:
        record.st_shndx = elf::kCommon;
        record.st_value = program_.details_of(symbol).common_alignment;
        record.st_size = symbol.value.addend;
        return true;
      default: break;
    }
    const SymbolId id = program_.symbols.id_of(symbol);
    const Value value = evaluator_.evaluate(Expr::of(id));
    // MASM's includes define constants by the hundred.
    if (program_.is_masm && value.is_number() && symbol.binding == Symbol::Binding::local) return false;
    if (!value.is_number() && (!value.is_address() || value.terms[0].base.is_symbol)) {
      if (symbol.binding != Symbol::Binding::local && value.problem == Value::Problem::none) {
        reporter_.error(symbol.defined_at,
                        "'{}' cannot be global: it is neither a number nor a place in this file",
                        program_.name_of(id));
      }
      return false;
    }
    record.st_shndx = value.is_number() ? elf::kAbsolute : section_indices_[value.terms[0].base.id];
    record.st_value = value.number;
    return true;
  }

  void add_symbol(const Symbol& symbol) {
    constexpr uint8_t kBindings[] = {STB_LOCAL, STB_GLOBAL, STB_WEAK};
    const SymbolDetails& details = program_.details_of(symbol);
    elf::Symbol record = {};
    if (!locate(symbol, record)) return;
    const Value size = evaluator_.evaluate(details.size);
    if (size.is_number()) {
      record.st_size += size.number;
    } else if (size.problem != Value::Problem::undefined) {
      reporter_.error(details.size_at, "a symbol's size must be a number");
    }
    const bool is_thread_local = symbol.kind == Symbol::Kind::label &&
                                 (program_.sections[symbol.position.section].flags & SHF_TLS) != 0;
    const std::string_view name = program_.names[symbol.name].text;
    const auto& [prefix, suffix] =
        symbol.binding == Symbol::Binding::local ? program_.local_affixes : program_.global_affixes;
    record.st_name = object_.symbol_names.add(
        prefix.empty() && suffix.empty() ? name : prefix + std::string(name) + suffix);
    record.st_info =
        ELF64_ST_INFO(kBindings[index_of(symbol.binding)], is_thread_local ? STT_TLS : details.elf_type);
    record.st_other = details.visibility;
    indices_[program_.symbols.id_of(symbol)] = object_.symbols.size();
    object_.symbols.push_back(record);
  }

  void add_relocation(elf::Object::Section& section, const Reference& reference) {
    const Target& target = *object_.target;
    // A 32-bit address in eight bytes is that address followed by zeros.
    Field field = reference.field;
    if (reference.formula == Formula::absolute) field.size = std::min(field.size, target.address_size);
    const std::optional<uint32_t> type =
        reference.relocation ? std::optional<uint32_t>(reference.relocation)
                             : relocation_for(target, reference.via, reference.formula, field);
    if (!type) {
      reporter_.error(reference.at, "{} has no relocation for {} address of {} bytes{}", target.format,
                      reference.formula == Formula::absolute ? "an absolute" : "a relative", field.size,
                      reference.via == Via::none ? ""
                      : program_.is_16_bit       ? " that is a segment's"
                                                 : " with this 'wrt'");
      return;
    }
    uint32_t symbol = 0;
    if (const auto& base = reference.base) {
      symbol = base->is_symbol ? indices_[static_cast<SymbolId>(base->id)]
                               : kFileSymbol + section_indices_[base->id];
    }
    section.relocations.push_back({reference.offset, *type, symbol, reference.addend});
    if (target.uses_rela) return;
    if (!field.is_whole() && !field.holds_addend(reference.addend)) {
      reporter_.error(reference.at, "this instruction cannot hold an offset of {} for the linker to add",
                      reference.addend);
    } else if (!fits_in(reference.addend, field.size)) {
      report_overflow(program_, reporter_, reference.at, reference.addend, field.size);
    }
    field.write_addend(&section.bytes[reference.offset], reference.addend);
  }

  const Program& program_;
  Evaluator& evaluator_;
  Reporter& reporter_;
  elf::Object object_;
  std::vector<uint16_t> section_indices_;
  IdVector<SymbolId, uint32_t> indices_;
};

}  // namespace

Bytes write_elf_object(const Program& program, Evaluator& evaluator, Contents contents,
                       std::vector<AddedSection> added, std::string_view source_name, Reporter& reporter) {
  ObjectBuilder builder(program, evaluator, reporter);
  builder.add_symbols(source_name, contents.size() + added.size());
  for (const Section& section : program.sections) {
    if (section.is_scratch) continue;
    builder.add_section({.name = section.name,
                         .type = section.type,
                         .flags = section.flags,
                         .alignment = section.alignment,
                         .entry_size = section.entry_size,
                         .link = section.link ? builder.index_in_object(*section.link) : 0},
                        std::move(contents[program.sections.id_of(section)]));
  }
  for (AddedSection& section : added) builder.add_section({section.name}, std::move(section.contents));
  builder.add_notes();
  return reporter.has_errors() ? Bytes() : elf::write_object(builder.object());
}

}  // namespace wick::as
