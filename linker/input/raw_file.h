#pragma once

#include "linker/input/object.h"

namespace wick::ld {

// -b binary: an object that has any file's bytes in .data, with GNU ld's symbols for their bounds and size.
Object wrap_raw_file(const InputFile& file, const Target& target);

}  // namespace wick::ld
