#include "linker/tables/decide.h"

#include "common/error.h"

namespace wick::ld {
namespace {

using Aim = RelocationKind::Aim;
using Base = RelocationKind::Base;

Traits traits_in_object(const Object& object, const elf::Symbol& symbol) {
  const bool has_section = symbol.st_shndx < elf::kFirstSpecial;  // with -r, a common symbol gets none
  return {.is_constant = symbol.st_shndx == elf::kAbsolute,
          .is_indirect = ELF64_ST_TYPE(symbol.st_info) == STT_GNU_IFUNC,
          .is_thread_local = has_section ? (object.sections[symbol.st_shndx].flags & SHF_TLS) != 0
                                         : ELF64_ST_TYPE(symbol.st_info) == STT_TLS,
          .is_dropped = !object.places(symbol)};
}

Traits traits_of_global(const Modules& modules, const Global& global) {
  Traits traits;
  if (global.is_in_object()) {
    traits = traits_in_object(modules.objects[global.object], global.symbol);
    traits.is_constant = traits.is_constant && !global.is_mark;
    traits.is_indirect = traits.is_indirect && !global.is_preemptible;
  } else if (global.is_in_library()) {
    traits.is_foreign_function = modules.libraries[global.library()].shared()->is_function(global.symbol);
    traits.is_foreign_data = !traits.is_foreign_function;
    traits.is_thread_local = global.type() == STT_TLS;
  } else {
    traits.is_missing = true;
    traits.is_constant = !global.is_preemptible;
  }
  traits.is_preemptible = global.is_preemptible;
  return traits;
}

bool is_small(const Objects& objects) {
  constexpr uint64_t kReach = uint64_t{1} << 30;
  uint64_t size = 0;
  for (const Object& object : objects) {
    size += object.loaded_size;
    if (size > kReach) return false;
  }
  return true;
}

}  // namespace

Decider::Decider(const Modules& modules, const Options& options)
    : options_(&options),
      machine_(&machine_of(*modules.target)),
      kinds_(*modules.target, !is_dynamic(modules, options) &&
                                  modules.libraries.first_offer(HashedName("__libc_start_main")) == nullptr),
      address_size_(modules.target->address_size),
      moves_(options.is_position_independent()),
      is_shared_(options.output == Options::Output::shared),
      is_small_(is_small(modules.objects) && !options.planner) {
  traits_.reserve(modules.symbols.globals().size());
  for (const Global& global : modules.symbols.globals()) traits_.push_back(traits_of_global(modules, global));
}

Traits Decider::traits_of(const Object& object, std::span<const GlobalId> bindings, uint32_t symbol) const {
  const uint32_t first_global = object.file.first_global();
  if (symbol >= first_global) return traits_[index_of(bindings[symbol - first_global])];
  if (symbol == STN_UNDEF) return {.is_constant = true};
  return traits_in_object(object, object.file.symbols()[symbol]);
}

void Decider::check(const Object& object, const InputSection& section, const elf::Relocation& relocation,
                    uint64_t end) const {
  const RelocationKind kind = kinds_[relocation.type];
  if (kind.aim == Aim::unknown) {
    const std::string_view name = kinds_.name_of(relocation.type);
    throw Error("'{}' has a relocation of type {}, and wick-ld does not support it", object.name(),
                name.empty() ? std::to_string(relocation.type) : name);
  }
  if (relocation.symbol >= object.file.symbols().size())
    object.file.fail_as_damaged("a relocation's symbol does not exist");
  if (!fits_within(relocation.offset, kind.field.size, end))
    object.file.fail_as_damaged(fmt::format("a relocation lies outside '{}'", section.name));
}

Handling Decider::handle_address(RelocationKind kind, const InputSection& section, Traits traits) const {
  const bool is_absolute = kind.base == Base::zero;
  const bool is_word = kind.field.size == address_size_ && kind.field.is_whole();
  const bool is_writable = (section.flags & SHF_WRITE) != 0;
  const bool can_patch =
      is_word && (is_writable ||
                  (moves_ && options_->allows_text_relocations.value_or(machine_->has_addresses_in_code)));
  if (!traits.is_preemptible) {
    if (!moves_ || is_absolute == traits.is_constant || traits.is_missing) return Handling::direct;
    if (!is_absolute) return Handling::constant_symbol;
    return can_patch ? Handling::relative : Handling::absolute_address;
  }

  if (can_patch &&
      (is_absolute || (kind.base == Base::place && moves_ && machine_->dynamic.pc_relative != 0)))
    return Handling::symbolic;
  if (is_absolute && moves_) return Handling::absolute_address;
  if (is_shared_) return Handling::preemptible_symbol;
  if (traits.is_missing) return Handling::direct;
  if (traits.is_foreign_data)
    return options_->allows_copy_relocations ? Handling::copy : Handling::not_copyable;
  return moves_ && machine_->plt.needs_table_register ? Handling::preemptible_symbol : Handling::canonical;
}

Handling Decider::handle_thread_local(RelocationKind kind, Traits traits) const {
  if (!traits.is_thread_local && !traits.is_missing && kind.aim != Aim::module_slot)
    return Handling::thread_mismatch;
  const bool is_fixed = kind.aim == Aim::thread_offset || kind.aim == Aim::negated_thread_offset;
  if (is_fixed && (is_shared_ || traits.is_foreign_data)) return Handling::thread_model;
  // With no loader to fill a descriptor in, its code had to be rewritten.
  const bool is_descriptor = kind.aim == Aim::descriptor || kind.aim == Aim::descriptor_call;
  return is_descriptor && !is_shared_ && !traits.is_preemptible ? Handling::thread_model : Handling::direct;
}

Decision Decider::decide(const InputSection& section, const elf::Relocation& relocation,
                         Traits traits) const {
  Decision decision = {kinds_[relocation.type]};
  RelocationKind& kind = decision.kind;
  if (traits.is_dropped) return {kind, Handling::section_dropped};
  if (kind.aim >= Aim::slot && section.kind == InputSection::Kind::plain) {
    const bool is_near = options_->relaxes && is_small_ && !traits.is_constant;
    const bool is_known = !traits.is_preemptible && (kind.is_thread_local() ? !is_shared_ : is_near);
    decision.rewrite = machine_->rewrite(section.bytes, relocation, is_known);
    if (decision.rewrite) kind = decision.rewrite->kind;
  }

  if (kind.aim == Aim::call && !traits.is_preemptible) kind.aim = Aim::symbol;
  const bool is_slot = kind.aim == Aim::slot || (kind.aim >= Aim::offset_slot && kind.aim <= Aim::descriptor);
  if (is_slot && kind.base == Base::zero && moves_) {
    decision.handling = Handling::absolute_address;
  } else if (kind.is_thread_local()) {
    decision.handling = handle_thread_local(kind, traits);
  } else if (traits.is_thread_local && kind.aim != Aim::size && kind.aim != Aim::nothing) {
    decision.handling = Handling::thread_mismatch;
  } else if (kind.aim == Aim::symbol) {
    decision.handling = handle_address(kind, section, traits);
  }
  return decision;
}

}  // namespace wick::ld
