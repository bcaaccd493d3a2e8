#include "loader/explain/source_map.h"

#include <algorithm>
#include <set>

#include "common/error.h"
#include "common/parse.h"
#include "common/size.h"
#include "common/spelling.h"
#include "common/text.h"

namespace wick::run {

bool SourceMap::has_lines() const {
  try {
    if (!has_lines_) has_lines_ = image_.find_section(".debug_line") != nullptr;
  } catch (const Error&) {
    has_lines_ = false;  // Linux runs an image whose sections have damaged names
  }
  return *has_lines_;
}

const LineTable& SourceMap::lines() const { return lines_ ? *lines_ : lines_.emplace(image_); }

std::optional<SourceLine> SourceMap::line_at(uint64_t address) const {
  if (const SourceMap* library = library_at(address)) return library->line_at(address);
  return has_lines() ? lines().find(address - bias_) : std::nullopt;
}

std::span<const FrameVariable> SourceMap::variables_at(uint64_t address) const {
  return has_lines() ? lines().variables_at(address - bias_) : std::span<const FrameVariable>();
}

std::string SourceMap::locate(uint64_t address) const {
  if (const std::optional<SourceLine> line = line_at(address))
    return fmt::format("{}:{}", line->file, line->line);
  return locate_symbol(address);
}

std::string SourceMap::locate_symbol(uint64_t address) const {
  const std::string symbol = symbol_at(address);
  return symbol.empty() ? spell(address) : symbol;
}

std::vector<std::string> SourceMap::words_at(uint64_t address) const {
  const std::string text = to_lower(place_at(address).text);
  std::vector<std::string> words = {""};
  for (const char c :
       text.substr(0, text.find_first_of(image_.target().cpu == Cpu::arm ? ";'\"@" : ";'\""))) {
    if (std::string_view(" \t,:[]()+-*/%=#{}").find(c) == std::string_view::npos) {
      words.back() += c;
    } else if (!words.back().empty()) {
      words.emplace_back();
    }
  }
  return words;
}

// Compilers write unwinding tables, and people seldom do.
bool SourceMap::has_compiled_code() const {
  const auto& parts = regions()[Region::constant].parts;
  return std::ranges::any_of(parts,
                             [](const auto& part) { return part.name == ".eh_frame" && part.size != 0; });
}

bool SourceMap::is_compiled(uint64_t address) const {
  if (is_toolchains(address) && !line_at(address)) return true;
  if (const SourceMap* library = library_at(address)) return library->is_compiled(address);
  if (const std::optional<SourceLine> line = line_at(address)) {
    constexpr std::string_view kEndings[] = {".c", ".h", ".cc", ".cpp", ".cxx", ".hpp", ".rs"};
    return std::ranges::any_of(kEndings,
                               [&](std::string_view ending) { return line->file.ends_with(ending); });
  }
  if (!has_compiled_code()) return false;
  const std::span<const Symbol> before = symbols_before(address);
  const auto function = std::ranges::find_if(before.rbegin(), before.rend(),
                                             [](const Symbol& symbol) { return symbol.is_prominent; });
  return function == before.rend() || function->type != STT_NOTYPE;
}

std::vector<uint64_t> SourceMap::find_code(std::string_view where) const {
  const size_t colon = where.rfind(':');
  if (colon == std::string_view::npos) {
    const uint64_t address = where.starts_with("0x") ? parse_size(where) : address_of(where, false);
    if (region_at(address) != Region::code && !line_at(address))
      throw UsageError("'{}' is not in the program's code", where);
    return {address};
  }
  const std::string_view file = where.substr(0, colon);
  const uint32_t line = parse_integer<uint32_t>(where.substr(colon + 1)).value_or(0);
  if (line == 0) {
    throw UsageError("'{}' is neither a symbol nor FILE:LINE, such as main.asm:12", where);
  }
  std::vector<uint64_t> addresses = addresses_of_line(file, line);
  if (!addresses.empty()) return addresses;
  if (!addresses_of_line(file, 1).empty())
    throw UsageError("'{}' has no code on line {} or after it", file, line);
  throw UsageError("the program has no lines from '{}'{}", file, has_lines() ? "" : "; assemble it with -g");
}

std::vector<uint64_t> SourceMap::addresses_of_line(std::string_view file, uint32_t line) const {
  std::vector<uint64_t> addresses;
  for (const SourceMap* map : all_maps()) {
    if (!map->has_lines()) continue;
    for (const uint64_t address : map->lines().addresses_of(file, line))
      addresses.push_back(map->bias_ + address);
  }
  return addresses;
}

Place SourceMap::place_at(uint64_t address) const {
  const std::optional<SourceLine> line = line_at(address);
  if (!line) return {.file = image_.name()};
  return {
      .file = line->file, .line = line->line, .text = std::string(text_of_file(line->file).line(line->line))};
}

const SourceText& SourceMap::text_of_file(const std::string& path) const {
  const auto [text, is_new] = texts_.try_emplace(path);
  if (is_new && may_read_(path)) text->second = SourceText(path);
  return text->second;
}

const std::vector<SourceMap::Symbol>& SourceMap::symbols() const {
  if (symbols_) return *symbols_;
  std::vector<Symbol>& symbols = symbols_.emplace();
  try {
    // An installed library keeps only the symbols that it exports.
    const bool is_stripped = image_.symbols().size() == 0;
    const auto [table, names] =
        is_stripped ? dynamic_symbols(image_) : std::pair(image_.symbols(), text_of(image_.symbol_names()));
    for (size_t i = 0; i < table.size(); ++i) {
      const elf::Symbol symbol = table[i];
      const int type = ELF64_ST_TYPE(symbol.st_info);
      const std::string_view name = name_in(names, symbol);
      if (symbol.st_shndx == SHN_UNDEF || type > STT_FUNC || name.empty() ||
          name.starts_with("__wick_library") || (image_.target().cpu == Cpu::arm && is_mapping_symbol(name)))
        continue;
      const bool is_prominent = type == STT_FUNC || ELF64_ST_BIND(symbol.st_info) != STB_LOCAL;
      const bool is_entry = name == "$entry";  // of armasm source
      const bool is_absolute = symbol.st_shndx == elf::kAbsolute;
      symbols.push_back({address_of_symbol(image_, symbol) + (is_absolute ? 0 : bias_), symbol.st_size,
                         uint32_t(i), uint8_t(type), is_prominent && !is_entry, is_absolute,
                         is_entry ? "ENTRY" : name});
    }
    linkage_names_ = name_linkage(image_);
    for (const auto& [range, name] : linkage_names_) {
      const uint8_t type = name.ends_with("@plt") ? STT_FUNC : STT_OBJECT;
      symbols.push_back({range.begin + bias_, range.size(), UINT32_MAX, type, true, false, name});
    }
  } catch (const Error&) {
    // Linux runs an image whose symbols are damaged, and a fault in it must still be reported.
  }
  // Of the names at one address, a linker's own (__bss_start) and a local label (main.loop) say least.
  std::ranges::stable_sort(symbols, {}, [](const Symbol& symbol) {
    return std::tuple(symbol.address, symbol.name.find('.') == std::string_view::npos,
                      !symbol.name.starts_with('_'), symbol.is_prominent,
                      symbol.name != "cfree" && symbol.name != "ENTRY");
  });
  return symbols;
}

const ImageRegions& SourceMap::regions() const {
  if (regions_) return *regions_;
  try {
    for (ImageRegions::Extent& extent : regions_.emplace(read_regions(image_)).regions) {
      if (extent.kind == Region::stack) continue;
      extent.address += bias_;
      extent.end += bias_;
      for (ImageRegions::Part& part : extent.parts) part.address += bias_;
    }
    return *regions_;
  } catch (const Error&) {
    return regions_.emplace();
  }
}

uint64_t SourceMap::address_of(std::string_view name, bool could_be_register) const {
  std::set<uint64_t> exact;
  std::set<uint64_t> in_any_case;
  NearSpelling near(name);
  for (const SourceMap* map : all_maps()) {
    for (const Symbol& symbol : map->symbols()) {
      if (symbol.name == name) exact.insert(symbol.address);
      if (equal_in_any_case(symbol.name, name)) in_any_case.insert(symbol.address);
      near.consider(symbol.name);
    }
    if (!exact.empty() || !in_any_case.empty()) break;
  }
  // A function that the C library picks for the CPU has no one address.
  const std::optional<uint64_t> entry =
      exact.empty() ? find_symbol(fmt::format("{}@plt", name)) : std::nullopt;
  if (entry) return *entry;
  const std::set<uint64_t>& found = exact.empty() ? in_any_case : exact;
  if (found.size() == 1) return *found.begin();
  if (!found.empty()) {
    throw UsageError("'{}' names {} places, from {:#x} to {:#x}; give the address instead", name,
                     found.size(), *found.begin(), *found.rbegin());
  }
  throw UsageError("'{}' is not a symbol of the program{}{}", name,
                   could_be_register ? fmt::format(" or a register of {}", image_.target().name) : "",
                   near.best() ? fmt::format("; did you mean '{}'?", *near.best()) : "");
}

std::optional<uint64_t> SourceMap::find_symbol(std::string_view name) const {
  for (const SourceMap* map : all_maps()) {
    const auto symbol = std::ranges::find(map->symbols(), name, &Symbol::name);
    if (symbol != map->symbols().end()) return symbol->address;
  }
  return std::nullopt;
}

std::span<const SourceMap::Symbol> SourceMap::symbols_before(uint64_t address) const {
  if (const SourceMap* library = library_at(address)) return library->symbols_before(address);
  const ImageRegions::Part* part = regions().part_at(address);
  if (part == nullptr) return {};
  const std::span<const Symbol> before = {
      std::ranges::lower_bound(symbols(), part->address, {}, &Symbol::address),
      std::ranges::upper_bound(symbols(), address, {}, &Symbol::address)};
  // Between the symbols that a stripped file still has lie things with no name.
  const bool is_nameless = image_.symbols().size() == 0 && !before.empty() && before.back().size != 0 &&
                           address - before.back().address >= before.back().size;
  return is_nameless ? std::span<const Symbol>() : before;
}

std::string SourceMap::symbol_at(uint64_t address) const {
  const std::span<const Symbol> before = symbols_before(address);
  if (before.empty()) return {};
  const Symbol& symbol = before.back();
  if (symbol.address == address) return std::string(symbol.name);
  return fmt::format("{}+{}", symbol.name, address - symbol.address);
}

std::string SourceMap::function_at(uint64_t address, std::span<const uint64_t> called) const {
  const std::span<const Symbol> before = symbols_before(address);
  for (auto symbol = before.rbegin(); symbol != before.rend(); ++symbol) {
    if (symbol->is_prominent || std::ranges::binary_search(called, symbol->address)) {
      return std::string(symbol->name);
    }
  }
  return before.empty() ? "?" : std::string(before.back().name);
}

std::optional<Region> SourceMap::region_at(uint64_t address) const {
  if (const SourceMap* library = library_at(address)) return library->region_at(address);
  const ImageRegions::Extent* extent = regions().region_at(address);
  return extent != nullptr ? std::optional(extent->kind) : std::nullopt;
}

}  // namespace wick::run
