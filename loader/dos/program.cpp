#include "loader/dos/program.h"

#include <algorithm>

#include "common/error.h"
#include "common/size.h"
#include "common/text.h"
#include "loader/dos/machine.h"
#include "loader/x86/real_mode.h"

namespace wick::run::dos {
namespace {

constexpr uint16_t kEnvironmentSegment = kPspSegment - 0x20;
constexpr size_t kLongestTail = 126;
constexpr size_t kLargestFloppy = 2880 * 1024;

// The paragraphs from the PSP on that DOS gives the program.
uint16_t paragraphs_for(const Executable& executable, const std::string& name) {
  constexpr uint32_t kAll = kEndOfRam - kPspSegment;
  if (executable.kind != Executable::Kind::exe) return kAll;
  const uint32_t loaded = (kPspSize + align_up(executable.bytes.size(), kParagraph)) / kParagraph;
  if (loaded + executable.least_extra > kAll) {
    throw Error("'{}' needs {} of memory, and DOS has {}", name,
                format_size((loaded + executable.least_extra) * kParagraph), format_size(kAll * kParagraph));
  }
  const uint32_t most = executable.most_extra == 0 ? kAll : executable.most_extra;
  return std::min(kAll, loaded + std::max<uint32_t>(executable.least_extra, most));
}

void write_environment(Guest& guest, const std::string& path) {
  constexpr size_t kLongestName = 128;
  using namespace std::string_literals;
  const std::string name = to_upper(path.substr(path.rfind('/') + 1).substr(0, kLongestName));
  std::ranges::copy("COMSPEC=C:\\COMMAND.COM\0PATH=C:\\\0\0\1\0C:\\"s + name,
                    guest.at(kEnvironmentSegment * kParagraph));
}

void write_psp(Guest& guest, uint16_t paragraphs, std::span<const std::string> arguments) {
  constexpr uint32_t kAt = kPspSegment * kParagraph;
  constexpr uint8_t kFirstHandles[] = {1, 1, 1, 0, 2};
  std::string tail;
  for (const std::string& argument : arguments) tail += ' ' + argument;
  if (tail.size() > kLongestTail)
    throw Error("the arguments take {} characters, and a DOS command tail holds {}", tail.size(),
                kLongestTail);

  std::ranges::copy("\xcd\x20", guest.at(kAt));
  guest.poke<uint16_t>(kAt + psp::kMemoryEnd, kPspSegment + paragraphs);
  for (uint8_t i = 0; i < 3; ++i) guest.poke<FarAddress>(kAt + psp::kSavedVectors + 4 * i, stub_of(0x22 + i));
  guest.poke<uint16_t>(kAt + psp::kParent, kPspSegment);
  std::fill_n(guest.at(kAt + psp::kHandles), Files::kMostHandles, UINT8_MAX);
  std::ranges::copy(kFirstHandles, guest.at(kAt + psp::kHandles));
  guest.poke<uint16_t>(kAt + psp::kEnvironment, kEnvironmentSegment);
  guest.poke<uint16_t>(kAt + psp::kHandleCount, Files::kMostHandles);
  guest.poke<FarAddress>(kAt + psp::kHandleTable, {psp::kHandles, kPspSegment});
  std::ranges::copy("\xcd\x21\xcb", guest.at(kAt + psp::kDosCall));
  std::string_view names = tail;
  for (const uint16_t fcb : {psp::kFirstFcb, psp::kSecondFcb})
    std::ranges::copy(take_fcb_name(names), guest.at(kAt + fcb));
  std::ranges::copy(static_cast<char>(tail.size()) + tail + '\r', guest.at(kAt + psp::kTail));
}

// As MS-DOS and DOSBox leave them; small programs count on it.
void set_first_registers(Guest& guest, FarAddress entry, FarAddress stack) {
  guest.set_word(kCx, 0xff);
  guest.set_word(kSi, entry.offset);
  guest.set_word(kDi, stack.offset);
  guest.set_word(kBp, 0x91c);
  for (const Register id : {kDs, kEs}) guest.set_word(id, kPspSegment);
  // An .EXE for emu8086 may count on the 0 that it has there.
  guest.set_word(kDx, entry.segment == kPspSegment ? kPspSegment : 0);
}

}  // namespace

Program::Program(Executable executable, const elf::File& description)
    : executable_(std::move(executable)), segments_(read_segments(description)) {
  for (size_t i = 1; i < description.symbols().size(); ++i) {
    const elf::Symbol symbol = description.symbols()[i];
    if (symbol.st_shndx != elf::kAbsolute) labels_.push_back(symbol.st_value);
    if (ELF64_ST_TYPE(symbol.st_info) == STT_FUNC) procedures_.push_back(symbol.st_value);
  }
  std::ranges::sort(labels_);
}

const CpuModel& Program::model() const { return real_mode_model(); }

FarAddress Program::entry() const {
  if (is_boot_sector()) return {kBootAddress, 0};
  if (executable_.kind == Executable::Kind::com) return {kPspSize, kPspSegment};
  return {executable_.entry.offset, uint16_t(executable_.entry.segment + kLoadSegment)};
}

FarAddress Program::first_stack() const {
  if (is_boot_sector()) return {kBootAddress, 0};
  if (executable_.kind == Executable::Kind::com) return {kSegmentSize - 2, kPspSegment};
  return {executable_.stack.offset, uint16_t(executable_.stack.segment + kLoadSegment)};
}

const Program::Segment* Program::segment_at(uint64_t address) const {
  const auto found = std::ranges::find_if(
      segments_, [&](const Segment& each) { return address - each.address < each.size; });
  return found == segments_.end() ? nullptr : &*found;
}

uint64_t Program::stack_floor(uint64_t sp) const {
  // A program may have done with its first bytes, and only a description tells what they are.
  if (!is_described() && sp != first_stack().linear() && sp + 2 != first_stack().linear() + kSegmentSize)
    return 0;
  if (const Segment* own = segment_at(sp - 1)) return own->address;
  uint64_t floor = sp > bios::kEnd ? bios::kEnd : 0;
  for (const Segment& segment : segments_) {
    if (segment.size != 0 && segment.end() <= sp) floor = std::max<uint64_t>(floor, segment.end());
  }
  return floor;
}

LoadedImage Program::load(Memory& memory, std::span<const std::string> arguments) {
  arguments_.assign(arguments.begin(), arguments.end());
  const ByteView bytes = executable_.bytes;
  memory.map({0, memory.limit()}, {true, true, true}, Memory::Use::image);
  if (is_boot_sector()) {
    if (arguments.size() > 1) throw Error("a boot sector takes no arguments");
    std::ranges::copy(bytes.first(kSectorSize), memory.base() + kBootAddress);
  } else {
    paragraphs_for(executable_, arguments.front());
    std::ranges::copy(bytes, memory.base() + kLoadAddress);
  }
  for (const FarAddress place : executable_.relocations) {
    uint8_t* word = memory.base() + FarAddress{place.offset, uint16_t(place.segment + kLoadSegment)}.linear();
    store<uint16_t>(word, wick::load<uint16_t>(word) + kLoadSegment);
  }

  LoadedImage image = {.entry = entry().linear()};
  for (const Segment& segment : segments_) {
    const ModuleNote::Segment& facts = segment.facts;
    const uint64_t base = facts.frame.value_or(0) * kParagraph;
    if (facts.frame && base <= segment.address)
      image.segments.push_back({{segment.address, segment.end()}, base});
    const uint64_t end = segment.address + facts.code_size.value_or(segment.size);
    const Segment* next = segment_at(end);
    const bool is_followed = next != nullptr && next != &segment && (next->flags & SHF_EXECINSTR) != 0;
    if ((segment.flags & SHF_EXECINSTR) != 0 && end > segment.address && end < memory.limit() && !is_followed)
      image.code_ends.push_back(end);
  }
  return image;
}

std::unique_ptr<System> Program::start(System::Surroundings around) {
  auto machine = std::make_unique<Machine>(*this, std::move(around));
  Guest& guest = machine->guest;
  guest.set_pointer(kCs, kIp, entry());
  guest.set_pointer(kSs, kSp, first_stack());
  guest.set_flag(kInterrupts, true);
  if (is_boot_sector()) {
    machine->disk = executable_.bytes;
    machine->drive = machine->disk.size() > kLargestFloppy ? 0x80 : 0;
    guest.set_low(kDx, machine->drive);
  } else {
    const uint16_t paragraphs = paragraphs_for(executable_, arguments_.front());
    write_environment(guest, arguments_.front());
    write_psp(guest, paragraphs, std::span(arguments_).subspan(1));
    machine->arena.start(kEnvironmentSegment, paragraphs);
    set_first_registers(guest, entry(), first_stack());
  }
  machine_ = machine.get();
  return machine;
}

}  // namespace wick::run::dos
