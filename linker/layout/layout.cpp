#include "linker/layout/layout.h"

#include <algorithm>
#include <utility>

#include "common/error.h"
#include "common/image_regions.h"
#include "common/size.h"
#include "linker/machine/machine.h"

namespace wick::ld {
namespace {

// Leaves room for the tables that follow the output sections.
constexpr size_t kMostSections = SHN_LORESERVE - 8;

struct Segments {
  std::vector<elf::ProgramHeader> headers;
  std::vector<uint64_t> file_offsets;  // by section
  uint64_t file_size = 0;
};

elf::ProgramHeader segment_at(const OutputSection& section, uint64_t file_offset, uint32_t type) {
  return {.p_type = type,
          .p_flags = rights_of_section(section.flags),
          .p_offset = file_offset,
          .p_vaddr = section.address,
          .p_paddr = section.load_address,
          .p_filesz = section.is_stored() ? section.size : 0,
          .p_memsz = section.size,
          .p_align = section.alignment};
}

void extend(elf::ProgramHeader& segment, const OutputSection& section) {
  segment.p_memsz = std::max(segment.p_memsz, section.address + section.size - segment.p_vaddr);
  if (section.is_stored()) segment.p_filesz = segment.p_memsz;
}

bool can_join(const elf::ProgramHeader& segment, const OutputSection& section, uint64_t page_size) {
  const uint64_t end = segment.p_vaddr + segment.p_memsz;
  if (section.address < end) return false;
  if (section.is_stored() && section.load_address - section.address != segment.p_paddr - segment.p_vaddr)
    return false;
  // Two segments cannot share a page, so there one gets the rights of both.
  if (section.address < align_up(end, page_size)) return true;
  // Zeros that are not stored can only end a segment, and a wide gap would be stored as padding.
  return (section.segment != 0 || rights_of_section(section.flags) == segment.p_flags) &&
         section.address - end < page_size && (!section.is_stored() || segment.p_filesz == segment.p_memsz);
}

Segments place_loaded_sections(const Plan& plan, uint64_t headers_size, uint64_t page_size) {
  Segments segments = {{}, std::vector<uint64_t>(plan.sections.size()), headers_size};
  std::vector<elf::ProgramHeader>& loads = segments.headers;
  if (const std::optional<uint64_t> start = plan.headers_address)
    loads.push_back({PT_LOAD, PF_R, 0, *start, *start, headers_size, headers_size, page_size});
  std::vector<size_t> order;
  for (size_t i = 0; i < plan.sections.size(); ++i) {
    if (plan.sections[i].is_loaded()) order.push_back(i);
  }
  std::ranges::stable_sort(order, {}, [&](size_t i) { return plan.sections[i].address; });

  uint32_t chosen_segment = 0;
  for (const size_t i : order) {
    const OutputSection& section = plan.sections[i];
    const uint64_t in_page = section.address % page_size;
    const uint64_t next_offset = align_up(segments.file_size, page_size) + in_page;
    segments.file_offsets[i] = next_offset;
    if (!section.takes_memory()) continue;
    const bool is_apart = std::exchange(chosen_segment, section.segment) != section.segment;
    if (loads.empty() || is_apart || !can_join(loads.back(), section, page_size)) {
      // Nothing is read for a segment of zeros, so it needs no page of the file.
      loads.push_back(segment_at(section, section.is_stored() ? next_offset : in_page, PT_LOAD));
      loads.back().p_align = page_size;
    }
    elf::ProgramHeader& segment = loads.back();
    if (section.is_stored() && segment.p_filesz == 0)
      segment.p_offset = align_up(segments.file_size, page_size) + segment.p_vaddr % page_size;
    segment.p_flags = section.segment_rights != 0 ? section.segment_rights
                                                  : segment.p_flags | rights_of_section(section.flags);
    extend(segment, section);
    segments.file_offsets[i] = segment.p_offset + (section.address - segment.p_vaddr);
    if (section.is_stored()) segments.file_size = segments.file_offsets[i] + section.size;
  }
  return segments;
}

// One segment for the sections that `belongs` accepts, if there are any.
template <class Belongs>
std::optional<elf::ProgramHeader> span_of(const Plan& plan, const Segments& segments, uint32_t type,
                                          const Belongs& belongs) {
  std::optional<elf::ProgramHeader> segment;
  for (size_t i = 0; i < plan.sections.size(); ++i) {
    const OutputSection& section = plan.sections[i];
    if (section.size == 0 || !section.is_loaded() || !belongs(section)) continue;
    if (!segment) segment = segment_at(section, segments.file_offsets[i], type);
    extend(*segment, section);
    segment->p_align = std::max(segment->p_align, section.alignment);
  }
  if (segment && type != PT_DYNAMIC) segment->p_flags = PF_R;
  return segment;
}

// The last is the stack's, and is left blank.
Segments describe_segments(const Plan& plan, uint64_t headers_size, const Target& target,
                           const Options& options) {
  const uint64_t page_size = page_size_of(target, options);
  Segments segments = place_loaded_sections(plan, headers_size, page_size);
  std::vector<elf::ProgramHeader>& headers = segments.headers;
  const auto add = [&](uint32_t type, const auto& belongs) {
    const std::optional<elf::ProgramHeader> segment = span_of(plan, segments, type, belongs);
    if (segment) headers.push_back(*segment);
    return segment.has_value();
  };
  const auto named = [](std::string_view name) {
    return [name](const OutputSection& section) { return section.name == name; };
  };

  // The loader chooses the base of a position-independent image by the strictest of these.
  for (const OutputSection& section : plan.sections) {
    if (options.is_position_independent() && section.takes_memory())
      headers.front().p_align = std::max(headers.front().p_align, section.alignment);
  }
  if (add(PT_INTERP, named(".interp"))) std::rotate(headers.begin(), headers.end() - 1, headers.end());
  if (add(PT_DYNAMIC, named(".dynamic")) && plan.headers_address &&
      options.output != Options::Output::shared) {
    const uint64_t start = elf::record_size<elf::Header>(target);
    const uint64_t address = *plan.headers_address + start;
    headers.insert(headers.begin(), {PT_PHDR, PF_R, start, address, address, headers_size - start,
                                     headers_size - start, target.address_size});
  }
  for (size_t i = 0; i < plan.sections.size(); ++i) {
    if (plan.sections[i].takes_memory() && plan.sections[i].type == SHT_NOTE)
      headers.push_back(segment_at(plan.sections[i], segments.file_offsets[i], PT_NOTE));
  }
  add(PT_TLS, [](const OutputSection& section) { return section.is_thread_local(); });
  add(PT_GNU_EH_FRAME, named(".eh_frame_hdr"));
  add(PT_ARM_EXIDX, [](const OutputSection& section) { return section.type == SHT_ARM_EXIDX; });
  if (add(PT_GNU_RELRO,
          [](const OutputSection& section) { return section.is_relro && section.takes_memory(); })) {
    // The loader protects only whole pages.
    elf::ProgramHeader& relro = headers.back();
    relro.p_memsz = align_up(relro.p_vaddr + relro.p_memsz, page_size) - relro.p_vaddr;
    relro.p_align = 1;
    for (elf::ProgramHeader& load : headers) {
      if (load.p_type == PT_LOAD && relro.p_vaddr - load.p_vaddr < load.p_memsz)
        load.p_memsz = std::max(load.p_memsz, relro.p_vaddr + relro.p_memsz - load.p_vaddr);
    }
  }
  headers.emplace_back();
  return segments;
}

void place_unloaded_sections(Layout& layout, const Options& options) {
  // The rest of the last page is mapped too, and many a program ends its data with an unterminated string.
  constexpr uint64_t kZerosAfterData = 16;
  layout.file_size += kZerosAfterData;
  for (OutputSection& section : layout.sections) {
    if (section.is_loaded() || section.size == 0 || is_to_compress(section, options)) continue;
    section.file_offset = align_up(layout.file_size, section.alignment);
    if (section.is_stored()) layout.file_size = section.file_offset + section.size;
  }
}

elf::ProgramHeader describe_stack(const Objects& objects, const Options& options, Diagnostics& diagnostics) {
  elf::ProgramHeader stack = {.p_type = PT_GNU_STACK, .p_flags = PF_R | PF_W, .p_align = 16};
  if (options.executable_stack.value_or(false)) stack.p_flags |= PF_X;
  for (const Object& object : objects) {
    const Target& target = object.file.target();
    if (!fits_within(stack.p_memsz, object.stack_reservation, machine_of(target).address_limit)) {
      throw Error("the stack does not fit in the memory of {}: '{}' adds {} to it", target.name,
                  object.name(), format_size(object.stack_reservation));
    }
    stack.p_memsz += object.stack_reservation;
    if (object.asks_for_executable_stack && !options.executable_stack) {
      diagnostics.warning({object.name()}, "this object asks for an executable stack, and does not get one")
          .help("link with '-z execstack' if it runs code on the stack, else with '-z noexecstack'");
    }
  }
  stack.p_memsz = std::max(stack.p_memsz, options.stack_size);
  return stack;
}

// With -g3, each header's macros are a group, and an object's table of macros leads to whichever copy is
// kept.
void redirect_debug_groups(Layout& layout, const Objects& objects) {
  NameMap<Placement> kept;
  for (const Object& object : objects) {
    for (const Object::Group& group : object.groups) {
      if (group.size() == 0 || object.sections[group[0]].name != ".debug_macro") continue;
      const HashedName signature(object.label_of(object.file.symbols()[group.signature]));
      Placement& placement = layout.placements[objects.id_of(object)][group[0]];
      placement = kept.try_emplace(signature, placement).first->second;
    }
  }
}

void record_placements(Layout& layout, const Objects& objects, const Options& options) {
  layout.placements.reserve(objects.size());
  for (const Object& object : objects) layout.placements.add(std::vector<Placement>(object.sections.size()));
  uint16_t count = 0;
  for (OutputSection& section : layout.sections) {
    if (section.size != 0) section.index = ++count;
  }
  for (const OutputSection& section : layout.sections) {
    // A label in an empty section becomes absolute, unless it must move with the image.
    const bool needs_index = section.size == 0 && section.is_loaded() && options.is_position_independent();
    const uint16_t index = needs_index ? layout.index_near(section.address) : section.index;
    for (const Piece& piece : section.pieces)
      layout.placements[piece.object][piece.section] = {section.address + piece.offset, 0, index, true};
  }
  if (layout.find_section(".debug_macro") != nullptr) redirect_debug_groups(layout, objects);
}

}  // namespace

const OutputSection* Layout::find_section(std::string_view name) const {
  const auto found = std::ranges::find(sections, name, &OutputSection::name);
  return found == sections.end() ? nullptr : &*found;
}

elf::ProgramHeader Layout::find_segment(uint32_t type) const {
  const auto found = std::ranges::find(segments, type, &elf::ProgramHeader::p_type);
  return found == segments.end() ? elf::ProgramHeader{.p_align = 1} : *found;
}

uint16_t Layout::index_near(uint64_t address) const {
  uint16_t index = SHN_ABS;
  for (const OutputSection& section : sections) {
    if (section.takes_memory() && (index == SHN_ABS || section.address <= address)) index = section.index;
  }
  return index;
}

uint64_t page_size_of(const Target& target, const Options& options) {
  return options.page_size != 0 ? options.page_size : machine_of(target).page_size;
}

uint64_t headers_size(const Plan& plan, const Target& target, const Options& options) {
  const uint64_t start = elf::record_size<elf::Header>(target);
  // Longer headers can only close a gap, so they never need more segments than these.
  return start + describe_segments(plan, start, target, options).headers.size() *
                     elf::record_size<elf::ProgramHeader>(target);
}

Layout lay_out(const Modules& modules, Plan plan, const Options& options, Diagnostics& diagnostics) {
  const Target& target = *modules.target;
  if (plan.sections.size() > kMostSections)
    throw Error("the image would have {} sections; the limit is {}", plan.sections.size(), kMostSections);
  Segments segments = describe_segments(plan, headers_size(plan, target, options), target, options);
  if (segments.headers.size() >= PN_XNUM) throw Error("the image would have too many segments");
  segments.headers.back() = describe_stack(modules.objects, options, diagnostics);

  Layout layout = {std::move(plan.sections), plan.headers_address, std::move(segments.headers)};
  layout.file_size = segments.file_size;
  for (size_t i = 0; i < layout.sections.size(); ++i)
    layout.sections[i].file_offset = segments.file_offsets[i];
  place_unloaded_sections(layout, options);
  record_placements(layout, modules.objects, options);
  return layout;
}

}  // namespace wick::ld
