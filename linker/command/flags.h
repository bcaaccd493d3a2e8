#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "linker/link.h"

namespace wick::ld {

// What the command line asks for.
struct Request {
  Files files;
  Options options;
  bool prints_version = false;
  bool lists_emulations = false;
  bool may_fork = true;
  Input::Mode mode;  // for the next input
  std::vector<Input::Mode> saved_modes;
};

struct Flag {
  std::string_view names;       // "-o,--output". A long name answers to one dash or two
  std::string_view value_name;  // empty if it takes none; in brackets if the value may follow only an `=`
  std::string_view help;        // empty to keep it out of --help
  void (*take)(Request& request, const std::string& value);
};

std::span<const Flag> all_flags();

}  // namespace wick::ld
