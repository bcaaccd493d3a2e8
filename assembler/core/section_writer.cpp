#include "assembler/core/section_writer.h"

#include <algorithm>
#include <bit>

#include "assembler/core/limits.h"
#include "common/elf_object.h"
#include "common/size.h"
#include "common/text.h"

namespace wick::as {
namespace {

// With a relocation section each, and the tables and notes that the assembler adds, their indexes have 16
// bits.
constexpr size_t kMostSections = (SHN_LORESERVE - 40) / 2;
// Past this much, repeats wait for pass two, which knows the size of the whole before it stores any.
constexpr uint64_t kMostCopiedBytes = limits::kStoredBytes / 32;
constexpr uint64_t kLeastWaitingBytes = 4096;

}  // namespace

void report_overflow(const Program& program, Reporter& reporter, Location at, int64_t number, unsigned size) {
  reporter.report(program.overflow, "number-overflow", at, "{} does not fit in {} bits{}", number, size * 8,
                  program.overflow == Severity::warning ? ", and is cut short" : "");
}

std::optional<SectionId> SectionWriter::find(const std::string& name) const {
  const auto known = by_name_.find(name);
  return known != by_name_.end() ? std::optional(known->second) : std::nullopt;
}

SectionId SectionWriter::add_section(Section section) {
  if (program_.sections.size() == kMostSections) {
    reporter_.fail(section.declared_at, "an object can hold at most {} sections", kMostSections);
  }
  const SectionId id = program_.sections.add(std::move(section));
  by_name_[program_.sections[id].name] = id;
  if (has_section()) select(id_);
  return id;
}

void SectionWriter::begin_line() {
  line_has_section_ = has_section();
  line_ = {{}, has_section() ? position() : Position{}};
}

void SectionWriter::end_line(const SourceLine& line) {
  if (has_section()) {
    line_.end = position();
    // A statement may open the default section; any other change of section adds nothing.
    if (line_.start.section != id_) line_.start = line_has_section_ ? line_.end : Position{.section = id_};
  }
  line_.line = line;
  if (line_.start == line_.end && !line.is_listed) return;
  // With no listing, what one line makes over and over needs only one record.
  if (LineRecord* last = program_.lines.empty() ? nullptr : &program_.lines.back();
      last != nullptr && !line.is_listed && !last->line.is_listed && last->end == line_.start &&
      last->line.number == line.number && last->line.file == line.file && last->is_code == line_.is_code) {
    last->end = line_.end;
  } else {
    program_.lines.push_back(line_);
  }
}

// A .stack section only reserves space until the source stores something in it. Nor may NASM source lose what
// it puts in a .data? section, which NASM itself would store.
bool SectionWriter::make_stored() {
  const bool may_store =
      section_->name == ".stack" || (section_->name == ".data?" && lost_value == Severity::warning);
  if (!may_store || section_->size > limits::kStoredBytes) return false;
  section_->type = SHT_PROGBITS;
  section_->bytes.resize(section_->size);
  return true;
}

void SectionWriter::refuse_contents(ByteView bytes, Location at) {
  section_->size += bytes.size();
  if (section_->is_scratch)
    reporter_.fail(at, "'struc' and 'absolute' only lay out names, so use 'resb' and its kin here");
  const bool loses_nothing = std::ranges::all_of(bytes, [](uint8_t byte) { return byte == 0; });
  reporter_
      .report(loses_nothing ? Severity::warning : lost_value, "other", at,
              "'{}' only reserves space, so it cannot hold an initial value", section_->name)
      .help("move this to '.data', or reserve the space without a value");
}

void SectionWriter::add_value(Expr value, unsigned size, Location at) {
  std::array<uint8_t, 64> bytes = {};
  if (value.is_constant()) {
    if (!fits_in(value.addend, size)) report_overflow(program_, reporter_, at, value.addend, size);
    if (size > 8 && value.addend < 0) bytes.fill(0xff);
    store(bytes.data(), value.addend);
  } else if (size > 8) {
    reporter_.fail(at, "a value of {} bytes must be a number that is known at this line", size);
  } else if (section_->is_stored() || make_stored()) {
    add_fixup({.value = value, .at = at, .field = {static_cast<uint8_t>(size)}}, section_->size);
  } else {
    bytes[0] = 1;  // whatever the value is, it is lost
  }
  add_bytes({bytes.data(), size}, at);
}

bool SectionWriter::should_wait(uint64_t size) {
  if (size < kLeastWaitingBytes || !section_->is_stored() || needs_fixed_sizes()) return false;
  if (size > kMostCopiedBytes - copied_bytes_) return true;
  copied_bytes_ += size;
  return false;
}

void SectionWriter::add_zeros(uint64_t size) {
  section_->size += size;
  if (section_->is_stored()) section_->bytes.resize(section_->size);
}

void SectionWriter::reserve(uint64_t size, Location at) {
  check_growth(1, size, at);
  if (!should_wait(size)) return add_zeros(size);
  const Mark mark = begin_repeat({});
  add_zeros(1);
  defer_body(mark, {.count = {static_cast<int64_t>(size)}, .at = at});
}

void SectionWriter::reserve_repeated(Expr count, uint64_t size, Location at) {
  const Mark mark = begin_repeat(count);
  reserve(size, at);
  end_repeat(mark, count, at);
}

bool SectionWriter::accepts_code(Location at) {
  line_.is_code = true;
  reporter_.spend(Budget::kInstruction);
  if (section_->is_stored() || make_stored()) return true;
  reporter_.error(at, "'{}' only reserves space, so it cannot hold an instruction", section_->name)
      .help("switch to the code section first");
  return false;
}

void SectionWriter::add_instruction(ByteView bytes, std::span<const Fixup> fixups, Location at) {
  if (!accepts_code(at)) return;
  for (const Fixup& fixup : fixups) add_fixup(fixup, section_->size + fixup.offset);
  add_bytes(bytes, at);
}

void SectionWriter::add_jump(const Jump& jump) {
  if (!accepts_code(jump.at)) return;
  add_fragment(Fragment::Kind::jump, program_.jumps.size());
  program_.jumps.push_back(jump);
}

void SectionWriter::add_open_instruction(std::unique_ptr<OpenInstruction> instruction, Location at) {
  if (!accepts_code(at)) return;
  add_fragment(Fragment::Kind::instruction, program_.open_instructions.size());
  program_.open_instructions.push_back(std::move(instruction));
}

void SectionWriter::add_fixup(Fixup fixup, uint64_t offset) {
  fixup.offset = offset;
  fixup.fragment = section_->fragments.size();
  section_->fixups.push_back(fixup);
}

void SectionWriter::add_fragment(Fragment::Kind kind, size_t part) {
  section_->fragments.push_back({section_->size, static_cast<uint32_t>(part), kind});
}

void SectionWriter::check_growth(uint64_t count, uint64_t size, Location at) {
  const uint64_t limit = section_->is_stored() ? limits::kStoredBytes : limits::kReservedBytes;
  if (size == 0 || (section_->size <= limit && count <= (limit - section_->size) / size)) {
    if (section_->is_stored()) reporter_.spend(std::min(count * size, kMostCopiedBytes) / 16);
    return;
  }
  Diagnostic& error =
      reporter_.error(at, "this takes '{}' past the limit of {}", section_->name, format_size(limit));
  if (section_->is_stored()) error.help("space in '.bss' or '.data?' is not stored, and may be far larger");
  throw Abandoned(error);
}

uint64_t SectionWriter::check_alignment(int64_t alignment, Location at) {
  const auto value = static_cast<uint64_t>(alignment);
  if (!std::has_single_bit(value) || value > limits::kAlignment) {
    reporter_.fail(at, "an alignment must be a power of two up to {}, not {}",
                   format_size(limits::kAlignment), alignment);
  }
  return value;
}

SectionWriter::Mark SectionWriter::begin_repeat(Expr count) {
  if (!count.is_constant()) ++open_repeats_;
  return {position(), section_->fixups.size()};
}

void SectionWriter::end_repeat(const Mark& mark, Expr count, Location at) {
  note_repeated(mark);
  if (!count.is_constant()) --open_repeats_;
  // Layout reports a negative count, as it does for one that it works out itself.
  if (!count.is_constant() || count.addend < 0) return defer_body(mark, {.count = count, .at = at});
  copy_body(mark, count.addend, at);
}

SectionWriter::Mark SectionWriter::begin_padding() {
  ++open_repeats_;
  return {position(), section_->fixups.size()};
}

void SectionWriter::end_padding(const Mark& mark, uint64_t alignment, Location at) {
  note_repeated(mark);
  --open_repeats_;
  if (mark.position.fragment > 0) return defer_body(mark, {.alignment = alignment, .at = at});
  copy_body(mark, align_up(mark.position.offset, alignment) - mark.position.offset, at);
}

void SectionWriter::add_padding(uint64_t alignment, Filler filler, Location at) {
  const uint64_t size = align_up(section_->size, alignment) - section_->size;
  if (!section_->fragments.empty() || should_wait(size)) {
    add_fragment(Fragment::Kind::repeat, program_.repeats.size());
    program_.repeats.push_back(
        {.alignment = alignment, .body_size = 1, .at = at, .filler = std::move(filler)});
    return;
  }
  check_growth(1, size, at);
  add_zeros(size);
  if (section_->is_stored()) filler(std::span(section_->bytes).last(size));
}

void SectionWriter::note_repeated(const Mark& mark) {
  const bool is_plain =
      mark.fixups == section_->fixups.size() && mark.position.fragment == section_->fragments.size();
  line_.repeated_size = is_plain ? section_->size - mark.position.offset : 0;
}

void SectionWriter::roll_back(const Mark& mark) {
  section_->size = mark.position.offset;
  if (section_->is_stored()) section_->bytes.resize(section_->size);
  section_->fixups.resize(mark.fixups);
  section_->fragments.resize(mark.position.fragment);
}

void SectionWriter::copy_body(const Mark& mark, uint64_t count, Location at) {
  if (count == 0) return roll_back(mark);
  Section& section = *section_;
  const uint64_t size = section.size - mark.position.offset;
  const size_t fixups = section.fixups.size() - mark.fixups;
  const size_t fragments = section.fragments.size() - mark.position.fragment;
  check_growth(count - 1, size, at);
  if (fixups + fragments == 0 && should_wait((count - 1) * size))
    return defer_body(mark, {.count = {static_cast<int64_t>(count)}, .at = at});

  if (fixups + fragments > 0) {
    if (count - 1 > (limits::kRepeatedAddresses - repeated_addresses_) / (fixups + fragments)) {
      reporter_.fail(at, "repeats may make at most {} copies of addresses and jumps",
                     limits::kRepeatedAddresses);
    }
    repeated_addresses_ += (count - 1) * (fixups + fragments);
    reporter_.spend((count - 1) * (fixups + fragments) * 4);
    for (size_t i = 0; i < (count - 1) * fixups; ++i) {
      Fixup copy = section.fixups[mark.fixups + i];
      copy.offset += size;
      copy.fragment += fragments;
      section.fixups.push_back(copy);
    }
    for (size_t i = 0; i < (count - 1) * fragments; ++i) {
      Fragment copy = section.fragments[mark.position.fragment + i];
      copy.end += size;
      section.fragments.push_back(copy);
    }
  }
  add_zeros((count - 1) * size);
  if (section.is_stored()) fill_with_copies(std::span(section.bytes).subspan(mark.position.offset), size);
}

void SectionWriter::defer_body(const Mark& mark, Repeat repeat) {
  Section& section = *section_;
  if (section.fragments.size() == mark.position.fragment + 1 && section.size == mark.position.offset &&
      section.fragments.back().kind == Fragment::Kind::jump && repeat.alignment == 0 &&
      !program_.jumps.back().repeat) {
    Jump& jump = program_.jumps.back();
    repeat.body_size = program_.jump_forms[jump.forms].long_form.size;
    jump.repeat = program_.repeats.size();
    return program_.repeats.push_back(std::move(repeat));
  }
  if (section.fragments.size() != mark.position.fragment) {
    roll_back(mark);
    reporter_.fail(repeat.at, "a count that depends on labels cannot repeat something whose own size does");
  }
  repeat.body_size = section.size - mark.position.offset;
  if (section.is_stored()) repeat.body.assign(section.bytes.end() - repeat.body_size, section.bytes.end());
  repeat.fixups.assign(section.fixups.begin() + mark.fixups, section.fixups.end());
  for (Fixup& fixup : repeat.fixups) fixup.offset -= mark.position.offset;
  roll_back(mark);
  add_fragment(Fragment::Kind::repeat, program_.repeats.size());
  program_.repeats.push_back(std::move(repeat));
}

}  // namespace wick::as
