#include "linker/sites.h"

#include <cxxabi.h>

#include <memory>

#include "linker/arm/arm.h"
#include "linker/map/machine.h"

namespace wick::ld {
namespace {

std::string describe_position(const Object& object, uint32_t section, uint64_t offset) {
  return fmt::format("{}, {}+{:#x}", object.name(), object.sections[section].name, offset);
}

}  // namespace

std::string demangle(std::string_view name) {
  std::string text(name);
  if (!name.starts_with("_Z")) return text;
  const std::unique_ptr<char, decltype(&std::free)> plain(
      abi::__cxa_demangle(text.c_str(), nullptr, nullptr, nullptr), std::free);
  return plain ? plain.get() : text;
}

std::string_view nearest_label(const Object& object, uint32_t section, uint64_t offset) {
  const elf::Table<elf::Symbol>& symbols = object.file.symbols();
  const uint16_t machine = object.file.target().machine;
  elf::Symbol nearest = {};
  // Globals come last, so one wins over a local at the same place.
  for (size_t i = 1; i < symbols.size(); ++i) {
    elf::Symbol symbol = symbols[i];
    symbol.st_value = map::address_of(machine, symbol);
    if (symbol.st_shndx == section && is_listed(symbol) && symbol.st_value <= offset &&
        symbol.st_value >= nearest.st_value && !map::is_marker(machine, object.file.symbol_name(symbol))) {
      nearest = symbol;
    }
  }
  return nearest.st_name == 0 ? "" : object.file.symbol_name(nearest);
}

Place Sites::find_place(const Object& object, uint32_t section, uint64_t offset) {
  const LineTable& lines = line_tables_.try_emplace(object.file.bytes().data(), object.file).first->second;
  const std::optional<SourceLine> line = lines.find(section, offset);
  return line ? place_of(*line) : Place{object.name()};
}

Sites::Site Sites::of_use(const Object& object, uint32_t section, uint64_t offset) {
  if (&object.file.target() == &kArm)
    offset = arm::user_of(object.file, section, object.sections[section].bytes, offset);
  const std::string_view label = nearest_label(object, section, offset);
  const std::string position = describe_position(object, section, offset);
  return {find_place(object, section, offset),
          label.empty() ? position : fmt::format("'{}' ({})", demangle(label), position)};
}

std::optional<Sites::Site> Sites::of_first_use(const Object& object, uint32_t symbol) {
  for (uint32_t section = 0; section < object.sections.size(); ++section) {
    const Relocations relocations = object.sections[section].relocations;
    for (size_t i = 0; i < relocations.size(); ++i) {
      if (relocations[i].symbol == symbol) return of_use(object, section, relocations[i].offset);
    }
  }
  return std::nullopt;
}

Sites::Site Sites::of_definition(const Object& object, const elf::Symbol& symbol) {
  if (symbol.st_shndx == elf::kAbsolute)
    return {{object.name()}, fmt::format("{}, as the constant {:#x}", object.name(), symbol.st_value)};
  if (symbol.st_shndx >= object.file.sections().size() || object.is_synthetic())
    return {{object.name()}, object.name()};
  return {find_place(object, symbol.st_shndx, symbol.st_value),
          describe_position(object, symbol.st_shndx, symbol.st_value)};
}

}  // namespace wick::ld
