#include "linker/output/failures.h"

#include <algorithm>
#include <tuple>

#include "linker/sites.h"

namespace wick::ld {
namespace {

using Base = RelocationKind::Base;

// What a relocation refers to, for a message.
struct Referent {
  std::string name;
  const Object* object = nullptr;  // null unless an object defines it
  elf::Symbol symbol = {};
  const Global* global = nullptr;
};

Referent find_referent(const Modules& modules, SymbolRef ref, int64_t offset) {
  const Object& object = modules.objects[ref.object];
  elf::Symbol symbol = object.file.symbols()[ref.symbol];
  if (ref.symbol >= object.file.first_global()) {
    const Global& global = modules.symbols[modules.symbols.binding(modules.objects, ref)];
    return {demangle(object.file.symbol_name(symbol)),
            global.is_in_object() ? &modules.objects[global.object] : nullptr, global.symbol, &global};
  }
  if (ref.symbol == STN_UNDEF) return {fmt::format("{:#x}", offset)};
  if (is_listed(symbol) || symbol.st_shndx == elf::kAbsolute)
    return {demangle(object.file.symbol_name(symbol)), &object, symbol};
  // Assemblers refer to a local label by its section and offset.
  symbol.st_value += offset;
  const std::string_view label = nearest_label(object, symbol.st_shndx, symbol.st_value);
  return {demangle(label.empty() ? object.sections[symbol.st_shndx].name : label), &object, symbol};
}

// The addend of a relative field allows for where the CPU measures from.
int64_t bias_of(Field field, const Target& target) {
  if (target.cpu != Cpu::arm) return field.size;
  if (field.shape <= Field::Shape::low_31_bits) return 0;
  return field.shape >= Field::Shape::thumb_branch ? 4 : 8;
}

// One failure, in the user's terms.
class Explanation {
 public:
  Explanation(const Modules& modules, const RelocationKinds& kinds, const RelocationFailure& failure,
              const Options& options, Sites& sites)
      : modules_(modules),
        failure_(failure),
        object_(modules.objects[failure.object]),
        section_(object_.sections[failure.section]),
        advice_(machine_of(*modules.target).advice),
        is_shared_(options.output == Options::Output::shared),
        sites_(sites) {
    elf::Relocation relocation = section_.relocations[failure.relocation];
    kind_ = kinds[relocation.type];
    type_name_ = kinds.name_of(relocation.type);
    relocation = with_addend(section_, relocation, kind_.field);
    const int64_t bias = kind_.base == Base::place ? bias_of(kind_.field, *modules.target) : 0;
    referent_ = find_referent(modules, {failure.object, relocation.symbol},
                              static_cast<int64_t>(static_cast<uint64_t>(relocation.addend) + bias));
    use_ = sites.of_use(object_, failure.section, relocation.offset);
  }

  Diagnostic make() {
    switch (failure_.cause) {
      case Handling::out_of_range: return out_of_range();
      case Handling::section_dropped:
        return error("'{}', used in {}, lies in a section that is left out of the image");
      case Handling::absolute_address: return absolute_address();
      case Handling::constant_symbol:
        return with_remedy(
            error("'{}' is a fixed address, and the distance to it from {} changes as {} moves"),
            "load the address into a register, and go through that");
      case Handling::thread_model:
        return with_remedy(error("the thread-local '{}' is reached in {} in a way that {} does not allow"),
                           advice_.thread_local_data);
      case Handling::thread_mismatch: return thread_mismatch();
      default: return preemptible_symbol();
    }
  }

 private:
  // The format may use the name, the site and the sort of image.
  Diagnostic error(std::string_view format) const {
    return {Severity::error, use_.place,
            fmt::format(fmt::runtime(format), referent_.name, use_.text,
                        is_shared_ ? "a shared library" : "a position-independent executable")};
  }

  void note_definition(Diagnostic& diagnostic) {
    if (referent_.object != nullptr) {
      const Sites::Site site = sites_.of_definition(*referent_.object, referent_.symbol);
      diagnostic.note(site.place, "'{}' is defined in {}", referent_.name,
                      referent_.object->is_synthetic() ? referent_.object->name() : site.text);
    } else if (referent_.global != nullptr && referent_.global->is_in_library()) {
      diagnostic.note({}, "'{}' is defined in {}", referent_.name,
                      modules_.libraries[referent_.global->library()].name());
    }
  }

  Diagnostic with_remedy(Diagnostic diagnostic, std::string_view in_assembly) const {
    std::string remedy = fmt::format(fmt::runtime(in_assembly), referent_.name);
    if (object_.is_compiled) remedy = fmt::format("compile it with {}", is_shared_ ? "-fPIC" : "-fPIE");
    if (object_.note.is_masm) remedy = "use LEA and addresses in registers";
    diagnostic.help("{}{}", remedy, is_shared_ ? "" : "; or link with -no-pie");
    return diagnostic;
  }

  bool is_code() const { return (section_.flags & SHF_EXECINSTR) != 0; }

  Diagnostic absolute_address() const {
    Diagnostic diagnostic =
        error("the absolute address of '{}' is used in {}, but {} is loaded at any address");
    diagnostic.message += fmt::format(" ({})", type_name_);
    if (!is_code()) {
      return with_remedy(diagnostic,
                         kind_.field.size == modules_.target->address_size
                             ? "put the table in '.data.rel.ro' or '.data', where the loader can mend it"
                             : "store the whole address, or its distance from the table");
    }
    const bool is_foreign = referent_.global != nullptr && referent_.global->is_preemptible;
    return with_remedy(diagnostic,
                       is_foreign && is_shared_ ? advice_.foreign_data : advice_.absolute_address);
  }

  Diagnostic preemptible_symbol() {
    Diagnostic diagnostic = error("{1} reaches '{0}' directly, but only the loader knows where it will be");
    diagnostic.message += fmt::format(" ({})", type_name_);
    note_definition(diagnostic);
    const bool is_data = ELF64_ST_TYPE(referent_.symbol.st_info) == STT_OBJECT ||
                         (referent_.object != nullptr && referent_.symbol.st_shndx < elf::kFirstSpecial &&
                          (referent_.object->sections[referent_.symbol.st_shndx].flags & SHF_EXECINSTR) == 0);
    std::string remedy(is_data ? advice_.foreign_data : advice_.plain_call);
    if (referent_.object != nullptr)
      remedy += fmt::format("; or keep it to the library, with {}",
                            is_data ? advice_.hide_data : advice_.hide_function);
    return with_remedy(diagnostic, remedy);
  }

  Diagnostic thread_mismatch() {
    Diagnostic diagnostic =
        error(kind_.is_thread_local() ? "'{}' is not thread-local, but {} uses it so"
                                      : "'{}' is thread-local, but {} uses it as ordinary data");
    note_definition(diagnostic);
    if (referent_.name == "errno") diagnostic.help("call __errno_location, which returns its address");
    return diagnostic;
  }

  std::string advise_on_range() const {
    if (!kind_.field.is_whole() && kind_.field.size == 4)
      return fmt::format(fmt::runtime(advice_.far_data), referent_.name);
    if (kind_.field.size >= 4) {
      if (kind_.base == Base::zero && failure_.value < 0 && kind_.field.sign == Field::Sign::is_unsigned)
        return "the value is negative, and this field is not sign-extended; use a 64-bit operand or field";
      return std::string(object_.is_compiled ? "compile it with -mcmodel=medium or -mcmodel=large"
                                             : advice_.far_data);
    }
    if (kind_.base == Base::place) return std::string(advice_.short_jump);
    return fmt::format("use a wider register or data directive; an address on {} takes {} bytes",
                       modules_.target->name, modules_.target->address_size);
  }

  // A distance that is in range, and that an ARM instruction still cannot hold.
  Diagnostic misfit() {
    const Field field = kind_.field;
    const bool is_adr = field.shape == Field::Shape::arm_add_or_subtract;
    const bool is_aligned =
        failure_.value % (field.is_branch() && field.size == 4 ? 4 : field.reach().step) == 0;
    Diagnostic diagnostic =
        error(is_adr       ? "'{}' is too far from {} for 'adr', which adds 8 bits rotated by an even count"
              : is_aligned ? "'{}' is in the other instruction set, and the branch in {} cannot change to it"
                           : "'{}' is not on a multiple of 4, as {} needs");
    note_definition(diagnostic);
    diagnostic.help("{}", is_aligned ? advise_on_range() : "put '.align' or ALIGN before its label");
    return diagnostic;
  }

  Diagnostic out_of_range() {
    const Field field = kind_.field;
    if (!field.is_whole() && failure_.value >= field.lowest() && failure_.value <= field.highest())
      return misfit();
    Diagnostic diagnostic = {
        Severity::error, use_.place,
        fmt::format("the {} '{}' is {} ({:#x}), but the {} in {} holds {}..{} ({})",
                    kind_.base == Base::zero ? "value of" : "distance to", referent_.name, failure_.value,
                    failure_.value,
                    field.is_whole() ? fmt::format("{}-bit field", field.size * 8) : "instruction", use_.text,
                    field.lowest(), field.highest(), type_name_)};
    note_definition(diagnostic);
    diagnostic.help("{}", advise_on_range());
    return diagnostic;
  }

  const Modules& modules_;
  const RelocationFailure& failure_;
  const Object& object_;
  const InputSection& section_;
  const Machine::Advice& advice_;
  bool is_shared_;
  Sites& sites_;
  RelocationKind kind_;
  std::string_view type_name_;
  Referent referent_;
  Sites::Site use_;
};

}  // namespace

void report_failures(const Modules& modules, std::vector<RelocationFailure> failures, const Options& options,
                     Diagnostics& diagnostics) {
  if (failures.empty()) return;
  std::ranges::sort(failures, {}, [](const RelocationFailure& failure) {
    return std::tie(failure.object, failure.section, failure.relocation);
  });
  const RelocationKinds kinds(*modules.target);
  Sites sites;
  for (size_t i = 0; i < std::min(failures.size(), kMostExplained); ++i)
    diagnostics.add(Explanation(modules, kinds, failures[i], options, sites).make());
  if (failures.size() > kMostExplained)
    diagnostics.error({}, "{} more relocations failed and are not shown", failures.size() - kMostExplained);
}

}  // namespace wick::ld
