#include "linker/arm/veneers.h"

#include "linker/program.h"
#include "linker/sites.h"

namespace wick::ld::arm {

// Some instructions, and then a word with the destination.
struct Veneers::Form {
  uint32_t size() const { return 4 * (count + 1); }

  bool is_thumb;
  uint8_t count;
  std::array<uint32_t, 4> words;  // of two Thumb halfwords, the first is the low half
  uint8_t pc = 0;                 // if the word is a distance, from this offset
  uint8_t arm_start = 0;          // where one that begins in Thumb state goes on in ARM state
};

namespace {

using Aim = RelocationKind::Aim;
using Form = Veneers::Form;
using Shape = Field::Shape;

constexpr uint32_t kLoadPc = 0xe51ff004;      // ldr pc, [pc, #-4]
constexpr uint32_t kLoadIp = 0xe59fc000;      // ldr ip, [pc]
constexpr uint32_t kAddPc = 0xe08fc00c;       // add ip, pc, ip
constexpr uint32_t kJumpToIp = 0xe12fff1c;    // bx ip
constexpr uint32_t kLeaveThumb = 0x46c04778;  // bx pc; nop

// Before ARMv5, a load of pc does not change the state.
constexpr Form kArm = {false, 1, {kLoadPc}};
constexpr Form kOldArm = {false, 2, {kLoadIp, kJumpToIp}};
constexpr Form kMovingArm = {false, 3, {kLoadIp + 4, kAddPc, kJumpToIp}, 12};
// ldr.w pc, [pc]
constexpr Form kThumb2 = {true, 1, {0xf000f8df}};
// ldr.w ip, [pc, #4]; add ip, pc; bx ip
constexpr Form kMovingThumb2 = {true, 2, {0xc004f8df, 0x476044fc}, 8};
constexpr Form kOldThumb = {true, 3, {kLeaveThumb, kLoadIp, kJumpToIp}, 0, 4};
constexpr Form kMovingOldThumb = {true, 4, {kLeaveThumb, kLoadIp + 4, kAddPc, kJumpToIp}, 16, 4};
// For ARMv6-M: push {r0, r1}; ldr r0, [pc, #8]; add r0, pc; str r0, [sp, #4]; pop {r0, pc}; nop
constexpr Form kSmallThumb = {true, 3, {0x4802b403, 0x90014478, 0x46c0bd01}, 8};

// A pool begins with this, which is undefined in both states, so that code cannot run into a veneer.
constexpr uint32_t kTrap = 0xe7ffdefe;

constexpr uint32_t kNever = 0xf0000000;  // as the condition, it makes B a BLX
constexpr uint32_t kArmCall = 0xeb000000;
constexpr uint32_t kThumbStays = 1U << 28;  // BL, not BLX
constexpr uint32_t kThumbLinks = 1U << 30;

bool can_host(const InputSection& section) {
  return section.kind == InputSection::Kind::plain && section.type == SHT_PROGBITS &&
         (section.flags & SHF_EXECINSTR) != 0;
}

elf::Symbol definition_of(const Program& program, SymbolRef ref) {
  const Modules& modules = *program.modules;
  const elf::File& file = modules.objects[ref.object].file;
  return ref.symbol < file.first_global()
             ? file.symbols()[ref.symbol]
             : modules.symbols[modules.symbols.binding(modules.objects, ref)].symbol;
}

bool is_function(const elf::Symbol& symbol) {
  return ELF64_ST_TYPE(symbol.st_info) == STT_FUNC || ELF64_ST_TYPE(symbol.st_info) == STT_GNU_IFUNC;
}

}  // namespace

struct Veneers::Branch {
  // From where pc reads. BLX goes from Thumb state to a whole word.
  int64_t distance_to(uint64_t to, bool exchanges) const {
    const uint64_t from = is_thumb ? (exchanges ? place & ~uint64_t{3} : place) + 4 : place + 8;
    return static_cast<int32_t>((to & ~uint64_t{1}) - from);
  }
  bool reaches(uint64_t to, bool exchanges = false) const {
    const int64_t distance = distance_to(to, exchanges);
    return distance >= -reach && distance < reach;
  }
  bool exchanges() const { return ((address & 1) != 0) != is_thumb; }

  uint64_t place;
  Field field;
  int64_t reach;
  bool is_thumb;
  bool is_call;  // BL or BLX, with no condition
  Destination destination;
  uint64_t address;  // of that, with the lowest bit set for Thumb code
};

uint64_t Veneers::address_of(const Program& program, const Destination& destination) {
  const auto& [ref, offset, is_through_plt, forces_thumb] = destination;
  if (is_through_plt)
    return program.slots.call_address(program, program.slots.at(*program.modules, ref)) + offset;
  return static_cast<uint32_t>(program.address_of(ref, offset) | (forces_thumb ? 1 : 0));
}

uint64_t Veneers::address_of(const Program& program, const Veneer& veneer) {
  return program.layout.placements[veneer.host.first][veneer.host.second].address + veneer.offset;
}

Veneers::Branch Veneers::decode(const Program& program, ObjectId object, const elf::Relocation& relocation,
                                const Decision& decision, uint64_t place, const uint8_t* at) const {
  constexpr int64_t kOldThumbReach = 4 << 20;
  const Field field = decision.kind.field;
  Branch branch = {place, field, -field.lowest(), field.shape != Shape::arm_branch};
  const uint32_t word = field.size == 4 ? load<uint32_t>(at) : 0;
  bool is_blx = false;
  int64_t offset = relocation.addend + (branch.is_thumb ? 4 : 8);
  if (field.shape == Shape::thumb_branch) {
    branch.is_call = (word & kThumbLinks) != 0;
    is_blx = branch.is_call && (word & kThumbStays) == 0;
    if (branch.is_call && !processor_.has_long_thumb_calls()) branch.reach = kOldThumbReach;
  } else if (!branch.is_thumb) {
    is_blx = word >= kNever;
    branch.is_call = is_blx || (word & 0xff000000) == kArmCall;
    if (is_blx) offset += word >> 23 & 2;
  }
  // Only a function's symbol tells its state. For a label, the instruction must be right.
  const SymbolRef ref = {object, relocation.symbol};
  branch.destination = {ref, offset, decision.kind.aim == Aim::call,
                        branch.is_thumb != is_blx && !is_function(definition_of(program, ref))};
  branch.address = address_of(program, branch.destination);
  return branch;
}

bool Veneers::goes_directly(const Branch& branch) const {
  return (!branch.exchanges() || (branch.is_call && processor_.has_blx())) &&
         branch.reaches(branch.address, branch.exchanges());
}

const Veneers::Veneer* Veneers::find(const Program& program, const Branch& branch) const {
  for (auto [entry, end] = by_address_.equal_range(branch.address); entry != end; ++entry) {
    const Veneer& veneer = veneers_[entry->second];
    if (veneer.form->is_thumb == branch.is_thumb && branch.reaches(address_of(program, veneer)))
      return &veneer;
  }
  return nullptr;
}

const Form& Veneers::choose_form(const Branch& branch) const {
  if (!branch.is_thumb)
    return moves_ ? kMovingArm : processor_.has_blx() || !branch.exchanges() ? kArm : kOldArm;
  if (processor_.has_thumb2()) return moves_ ? kMovingThumb2 : kThumb2;
  if (processor_.is_thumb_only()) return kSmallThumb;
  return moves_ ? kMovingOldThumb : kOldThumb;
}

void Veneers::add(const Program& program, const Branch& branch, const Piece& host) {
  InputSection& section = objects_[host.object].sections[host.section];
  const Form& form = choose_form(branch);
  const auto label = [&](std::string name, uint64_t offset, uint8_t type = STT_NOTYPE, uint64_t size = 0) {
    labels_.push_back({std::move(name),
                       host.object,
                       {.st_info = static_cast<uint8_t>(ELF64_ST_INFO(STB_LOCAL, type)),
                        .st_shndx = host.section,
                        .st_value = offset,
                        .st_size = size}});
  };
  if (section.size == section.bytes.size()) {
    section.size = align_up(section.size, 4) + sizeof kTrap;
    section.alignment = std::max(section.alignment, 4U);
    label("$d", section.bytes.size());
  }
  const uint64_t start = section.size;
  section.size += form.size();
  by_address_.emplace(branch.address, veneers_.size());
  by_host_.emplace(std::pair(host.object, host.section), veneers_.size());
  veneers_.push_back({branch.destination, &form, {host.object, host.section}, start});

  const Object& caller = program.modules->objects[branch.destination.ref.object];
  const elf::Symbol symbol = caller.file.symbols()[branch.destination.ref.symbol];
  const std::string_view name = is_listed(symbol)
                                    ? caller.file.symbol_name(symbol)
                                    : nearest_label(caller, symbol.st_shndx, branch.destination.offset);
  label(fmt::format("__{}_veneer", name), start + (form.is_thumb ? 1 : 0), STT_FUNC, form.size());
  label(form.is_thumb ? "$t" : "$a", start);
  if (form.arm_start != 0) label("$a", start + form.arm_start);
  label("$d", section.size - 4);
}

// Code may fall from one input into the next, as the parts of `.init` do. So the best place for a pool is the
// end of the output section, and failing that the furthest in reach, which the most later branches can share.
const Piece* Veneers::choose_host(const OutputSection& output, const Branch& branch) const {
  const auto place = static_cast<int64_t>(branch.place - output.address);
  const auto end_of = [&](const Piece& host) {
    return static_cast<int64_t>(host.offset + align_up(objects_[host.object].sections[host.section].size, 4) +
                                sizeof kTrap);
  };
  // A veneer that goes before its branch moves that further away.
  const auto shift = static_cast<int64_t>(output.alignment + sizeof(Form::words) + 2 * sizeof kTrap);
  // The first try leaves room for the pools that will come between.
  for (const int64_t reach : {branch.reach - branch.reach / 16, branch.reach}) {
    const auto beyond = std::ranges::partition_point(output.pieces, [&](const Piece& host) {
      return static_cast<int64_t>(host.offset + host.size) < place + reach;
    });
    for (auto host = std::make_reverse_iterator(beyond); host != output.pieces.rend(); ++host) {
      if (end_of(*host) <= place && end_of(*host) - shift < place - reach) break;
      if (end_of(*host) < place + reach && can_host(objects_[host->object].sections[host->section]))
        return &*host;
    }
  }
  return nullptr;
}

void Veneers::add_for_piece(const Program& program, const OutputSection& output, size_t index) {
  const Piece& piece = output.pieces[index];
  const Object& object = objects_[piece.object];
  const InputSection& section = object.sections[piece.section];
  const Decider& decider = program.decider;
  for (uint32_t i = 0; i < section.relocations.size(); ++i) {
    elf::Relocation relocation = section.relocations[i];
    const Field field = decider.kinds()[relocation.type].field;
    if (!field.is_branch() || field.size != 4) continue;
    decider.check(object, section, relocation, section.bytes.size());
    relocation = with_addend(section, relocation, field);
    const Traits traits =
        decider.traits_of(object, program.modules->symbols.bindings(piece.object), relocation.symbol);
    const Decision decision = decider.decide(section, relocation, traits);
    if (decision.handling != Handling::direct) continue;
    if (traits.is_missing && !traits.is_preemptible) continue;
    const Branch branch =
        decode(program, piece.object, relocation, decision, output.address + piece.offset + relocation.offset,
               &section.bytes[relocation.offset]);
    if (goes_directly(branch) || find(program, branch) != nullptr) continue;
    if (const Piece* host = choose_host(output, branch)) add(program, branch, *host);
  }
}

bool Veneers::add_missing(const Program& program) {
  const size_t count = veneers_.size();
  by_address_.clear();
  for (size_t i = 0; i < count; ++i) by_address_.emplace(address_of(program, veneers_[i].destination), i);
  for (const OutputSection& output : program.layout.sections) {
    for (size_t i = 0; (output.flags & SHF_EXECINSTR) != 0 && i < output.pieces.size(); ++i)
      add_for_piece(program, output, i);
  }
  return veneers_.size() != count;
}

std::optional<int64_t> Veneers::write_branch(const Program& program, ObjectId object,
                                             const elf::Relocation& relocation, const Decision& decision,
                                             uint64_t place, uint8_t* copy) const {
  Branch branch = decode(program, object, relocation, decision, place, copy);
  const Traits traits = program.decider.traits_of(objects_[object], program.modules->symbols.bindings(object),
                                                  relocation.symbol);
  if (traits.is_missing && !traits.is_preemptible) {
    // A branch to a weak symbol that nothing defines does nothing: `mov r0, r0`, or `b next` and `nop`.
    Field{branch.field.size}.write(copy, !branch.is_thumb         ? 0xe1a00000
                                         : branch.field.size == 4 ? 0x46c0e000
                                                                  : 0x46c0);
    return std::nullopt;
  }
  // An odd address is Thumb code, unless it is that of a plain label after an odd amount of data.
  if (!branch.is_thumb && branch.exchanges() && !branch.destination.forces_thumb) {
    const elf::Symbol symbol = definition_of(program, branch.destination.ref);
    if (!is_function(symbol) && symbol.st_shndx != elf::kAbsolute)
      return branch.distance_to(branch.address, false) + 1;
  }
  if (!goes_directly(branch)) {
    const Veneer* veneer = find(program, branch);
    if (veneer == nullptr) return branch.distance_to(branch.address, false);
    branch.address = address_of(program, *veneer) | (branch.is_thumb ? 1 : 0);
  }
  const bool exchanges = branch.exchanges();
  if (branch.is_call && branch.is_thumb) {
    store(copy, (load<uint32_t>(copy) & ~kThumbStays) | (exchanges ? 0 : kThumbStays));
  } else if (branch.is_call) {
    store(copy, exchanges ? kNever | 0x0a000000 : kArmCall);
    if (exchanges) branch.field.shape = Shape::arm_exchange;
  }
  const int64_t distance = branch.distance_to(branch.address, exchanges);
  if (!branch.field.holds(distance) || ((branch.address & 3) == 2 && exchanges)) return distance;
  branch.field.write(copy, distance);
  return std::nullopt;
}

void Veneers::write_pool(const Program& program, const Piece& piece, uint8_t* copy) const {
  store(copy + align_up(objects_[piece.object].sections[piece.section].bytes.size(), 4), kTrap);
  for (auto [entry, end] = by_host_.equal_range({piece.object, piece.section}); entry != end; ++entry) {
    const Veneer& veneer = veneers_[entry->second];
    const Form& form = *veneer.form;
    std::memcpy(copy + veneer.offset, form.words.data(), form.size() - 4);
    store<uint32_t>(
        copy + veneer.offset + form.size() - 4,
        address_of(program, veneer.destination) - (form.pc != 0 ? address_of(program, veneer) + form.pc : 0));
  }
}

}  // namespace wick::ld::arm
