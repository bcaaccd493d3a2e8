#include "linker/input/raw_file.h"

#include <algorithm>
#include <cctype>

#include "common/error.h"
#include "common/size.h"

namespace wick::ld {

Object wrap_raw_file(const InputFile& file, const Target& target) {
  constexpr uint64_t kLargestRawFile = uint64_t{1} << 31;
  const uint64_t size = file.bytes().size();
  if (size > kLargestRawFile) {
    throw Error("'{}' has {}; the limit for -b binary is {}", file.name(), format_size(size),
                format_size(kLargestRawFile));
  }
  std::string stem = "_binary_" + file.name();
  std::ranges::replace_if(
      stem, [](unsigned char c) { return std::isalnum(c) == 0; }, '_');

  elf::Object outline = {&target};
  outline.sections.push_back({.name = ".data", .flags = SHF_ALLOC | SHF_WRITE});
  const auto add_symbol = [&](const char* suffix, uint32_t section, uint64_t value) {
    outline.symbols.push_back(
        {outline.symbol_names.add(stem + suffix), ELF64_ST_INFO(STB_GLOBAL, STT_NOTYPE), 0, section, value});
  };
  add_symbol("_start", 1, 0);
  add_symbol("_end", 1, size);
  add_symbol("_size", elf::kAbsolute, size);

  // The bytes stay where they are mapped.
  Object object = read_object(InputFile::from_memory(file.name(), elf::write_object(outline)), false);
  object.raw_file = file;
  object.sections[1].bytes = object.raw_file->bytes();
  object.sections[1].size = size;
  object.loaded_size += size;
  return object;
}

}  // namespace wick::ld
