#include "linker/symbols/marks.h"

#include <algorithm>
#include <utility>

#include "common/error.h"

namespace wick::ld {
namespace {

constexpr std::string_view kStartPrefix = "__start_";
constexpr std::string_view kStopPrefix = "__stop_";
constexpr std::string_view kThreadBlockMark = "_TLS_MODULE_BASE_";
constexpr std::string_view kDynamicMark = "_DYNAMIC";

uint64_t image_start(const Landmarks& at) { return at.layout.find_segment(PT_LOAD).p_vaddr; }

template <Region kLast>
uint64_t end_of(const Landmarks& at) {
  uint64_t end = image_start(at);
  for (const OutputSection& section : at.layout.sections) {
    if (section.takes_memory() && section.region() <= kLast)
      end = std::max(end, section.address + section.size);
  }
  return end;
}

uint64_t bss_start(const Landmarks& at) {
  for (const OutputSection& section : at.layout.sections) {
    if (section.takes_memory() && section.region() == Region::bss) return section.address;
  }
  return end_of<Region::data>(at);
}

// With no function, it is a bound of the section: its start, unless its name ends in `_end`.
struct Mark {
  std::string_view name;
  uint64_t (*address)(const Landmarks&);
  std::string_view section;
  uint8_t visibility = STV_HIDDEN;
};

constexpr Mark kMarks[] = {
    {"__executable_start", image_start},
    {"__ehdr_start", image_start},
    {"__dso_handle", image_start},
    {"__etext", end_of<Region::code>, {}, STV_DEFAULT},
    {"_etext", end_of<Region::code>, {}, STV_DEFAULT},
    {"etext", end_of<Region::code>, {}, STV_DEFAULT},
    {"_edata", end_of<Region::data>, {}, STV_DEFAULT},
    {"edata", end_of<Region::data>, {}, STV_DEFAULT},
    {"__bss_start", bss_start, {}, STV_DEFAULT},
    {"_end", end_of<Region::bss>, {}, STV_DEFAULT},
    {"end", end_of<Region::bss>, {}, STV_DEFAULT},
    {"__bss_start__", bss_start, {}, STV_DEFAULT},
    {"__bss_end__", end_of<Region::bss>, {}, STV_DEFAULT},
    {"__end__", end_of<Region::bss>, {}, STV_DEFAULT},
    {kGotMark, [](const Landmarks& at) { return at.table_address; }},
    {kThreadBlockMark, [](const Landmarks& at) { return at.thread_block_address; }},
    {kDynamicMark, nullptr, ".dynamic"},
    {"__GNU_EH_FRAME_HDR", nullptr, ".eh_frame_hdr"},
    {"__preinit_array_start", nullptr, ".preinit_array"},
    {"__preinit_array_end", nullptr, ".preinit_array"},
    {"__init_array_start", nullptr, ".init_array"},
    {"__init_array_end", nullptr, ".init_array"},
    {"__fini_array_start", nullptr, ".fini_array"},
    {"__fini_array_end", nullptr, ".fini_array"},
    {"__exidx_start", nullptr, ".ARM.exidx"},
    {"__exidx_end", nullptr, ".ARM.exidx"},
    {"__rel_iplt_start", nullptr, ".rel.iplt"},
    {"__rel_iplt_end", nullptr, ".rel.iplt"},
    {"__rela_iplt_start", nullptr, ".rela.iplt"},
    {"__rela_iplt_end", nullptr, ".rela.iplt"},
};

// The section that `__start_NAME` or `__stop_NAME` speaks of; empty for any other name.
std::string_view bounded_section(std::string_view name) {
  for (const std::string_view prefix : {kStartPrefix, kStopPrefix}) {
    if (name.starts_with(prefix)) return name.substr(prefix.size());
  }
  return {};
}

uint64_t address_of_mark(std::string_view name, const Landmarks& at) {
  if (const auto planned = at.planned_values.find(name); planned != at.planned_values.end())
    return planned->second;
  const Mark* mark = std::ranges::find(kMarks, name, &Mark::name);
  const bool is_listed = mark != std::end(kMarks);
  if (is_listed && mark->address != nullptr) return mark->address(at);
  const OutputSection* section = at.layout.find_section(is_listed ? mark->section : bounded_section(name));
  if (section == nullptr) return image_start(at);
  const bool is_end = is_listed ? name.ends_with("_end") : name.starts_with(kStopPrefix);
  return section->address + (is_end ? section->size : 0);
}

std::vector<Planner::Definition> planned_definitions(const Options& options) {
  return options.planner ? options.planner->definitions() : std::vector<Planner::Definition>();
}

// Those that the program asks the bounds of, and has.
std::vector<std::string_view> find_section_bounds(Modules& modules) {
  std::vector<std::string_view> names;
  NameMap<bool> sections;
  for (const GlobalId id : modules.symbols.undefined()) {
    const std::string_view name = modules.symbols[id].name();
    if (bounded_section(name).empty()) continue;
    names.push_back(name);
    sections[HashedName(bounded_section(name))] = false;
  }
  if (names.empty()) return names;
  for (const Object& object : modules.objects) {
    for (const InputSection& section : object.sections) {
      if (!section.is_kept || section.usual != 0 || !section.is_loaded()) continue;
      if (const auto found = sections.find(HashedName(section.name)); found != sections.end())
        found->second = true;
    }
  }
  std::erase_if(names, [&](std::string_view name) { return !sections[HashedName(bounded_section(name))]; });
  return names;
}

}  // namespace

bool is_mark(std::string_view name) { return std::ranges::count(kMarks, name, &Mark::name) != 0; }

void reserve_assigned_names(Symbols& symbols, const Options& options) {
  for (const Options::Alias& alias : options.aliases) symbols[symbols.intern(alias.name)].is_assigned = true;
  for (const Planner::Definition& definition : planned_definitions(options)) {
    if (!definition.is_provided) symbols[symbols.intern(definition.name)].is_assigned = true;
  }
}

std::vector<GlobalId> provide_marks(Resolver& resolver, const Options& options) {
  Modules& modules = resolver.modules();
  Symbols& symbols = modules.symbols;
  elf::Object marks = {modules.target};
  std::vector<GlobalId> ids;
  const auto define = [&](std::string_view name, uint8_t visibility) {
    const GlobalId id = symbols.find(name);
    Global& global = symbols[id];
    if (global.is_mark || (!global.is_assigned && (!global.is_used || global.is_in_object()))) return;
    global.home = Global::Home::nowhere;  // an assignment overrides any other definition
    global.is_mark = true;
    const uint8_t type = name == kThreadBlockMark ? STT_TLS : STT_NOTYPE;
    marks.symbols.push_back({marks.symbol_names.add(name),
                             static_cast<uint8_t>(ELF64_ST_INFO(STB_GLOBAL, type)), visibility,
                             elf::kAbsolute});
    ids.push_back(id);
  };

  for (const Options::Alias& alias : options.aliases) define(alias.name, STV_DEFAULT);
  for (const Planner::Definition& definition : planned_definitions(options))
    define(definition.name, definition.is_hidden ? STV_HIDDEN : STV_DEFAULT);
  for (const Mark& mark : kMarks) {
    if (mark.name != kDynamicMark || is_dynamic(modules, options)) define(mark.name, mark.visibility);
  }
  for (const std::string_view name : find_section_bounds(modules)) define(name, STV_PROTECTED);
  if (!ids.empty()) resolver.add_synthetic("(the linker)", marks);

  for (const Options::Alias& alias : options.aliases) {
    const Global& base = symbols[symbols.find(alias.base)];
    if (!alias.base.empty() && !base.is_in_object())
      throw Error("--defsym gives '{}' the value of '{}', which no object defines", alias.name, alias.base);
    Global& global = symbols[symbols.find(alias.name)];
    global.is_mark = !alias.base.empty() && (base.is_mark || base.symbol.st_shndx != elf::kAbsolute);
    global.symbol.st_info = ELF64_ST_INFO(STB_GLOBAL, base.type() == STT_GNU_IFUNC ? STT_FUNC : base.type());
  }
  return ids;
}

void locate_marks(const Symbols& symbols, std::span<const GlobalId> marks, const Landmarks& landmarks,
                  const Options& options, IdVector<GlobalId, uint64_t>& addresses) {
  for (const GlobalId id : marks) addresses[id] = address_of_mark(symbols[id].name(), landmarks);
  // One may be given in terms of a later one.
  for (size_t round = 0; round < options.aliases.size(); ++round) {
    bool has_changed = false;
    for (const Options::Alias& alias : options.aliases) {
      const uint64_t value = addresses[symbols.find(alias.base)] + alias.offset;
      if (std::exchange(addresses[symbols.find(alias.name)], value) != value) has_changed = true;
    }
    if (!has_changed) break;
  }
}

}  // namespace wick::ld
