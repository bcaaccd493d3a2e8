#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "common/input_file.h"
#include "common/target.h"

namespace wick::ld {

// An object, archive, shared library or text stub.
struct Input {
  // The flags that act on the inputs after them.
  struct Mode {
    bool whole_archive = false;
    bool as_needed = false;
    bool static_only = false;
    bool is_raw = false;  // -b binary
  };

  static Input library(std::string name) { return {std::move(name), true}; }
  static Input of(InputFile file) { return {file.name(), false, {}, std::move(file)}; }

  std::string name;  // a path, or what follows -l
  bool is_library = false;
  Mode mode;
  std::optional<InputFile> contents;  // if it is already open, or lies in memory
};

class Planner;

struct Options {
  enum class Strip : uint8_t { nothing, debug, all };
  enum class Output : uint8_t { executable, pie, shared };
  enum class Format : uint8_t { elf, binary, ihex };
  // Which of a shared library's own definitions it uses even if a program has others.
  enum class Symbolic : uint8_t { nothing, functions, all };

  enum class CommonOrder : uint8_t { as_given, descending, ascending };  // by alignment

  // --defsym NAME=BASE+OFFSET
  struct Alias {
    std::string name;
    std::string base;  // empty for a constant
    int64_t offset = 0;
  };

  struct BuildId {
    size_t size = 0;
    Bytes given;  // if empty, it is a hash of the image
  };

  bool is_raw() const { return format.value_or(Format::elf) != Format::elf; }
  bool is_position_independent() const { return output != Output::executable; }

  const Target* target = nullptr;  // taken from the inputs if not given
  Output output = Output::executable;
  bool is_partial = false;       // -r: the result is an object
  std::optional<Format> format;  // if not given, a script may choose
  std::string entry;             // a symbol or an address; likewise taken from the inputs
  std::string_view entry_origin = "-e";
  bool has_entry_flag = true;  // whether advice may speak of -e
  bool fails_on_warning = false;
  unsigned threads = 0;  // at most this many; 0 for as many as there are processors

  // Finding inputs.
  std::vector<std::string> library_folders;
  std::vector<std::string> link_paths;  // -rpath-link
  bool searches_system_folders = true;
  bool finds_c_library = false;  // and adds it if names are missing, as it always does for MASM source
  std::string sysroot;
  // Reads every file that is not given in memory. It is called from any thread, and may throw Error.
  std::function<InputFile(const std::string& path)> open_file = InputFile::read;

  // Symbols.
  std::vector<std::string> wanted_symbols;    // -u
  std::vector<std::string> required_symbols;  // --require-defined
  std::vector<std::string> wrapped_symbols;
  std::vector<std::string> explained_symbols;  // --why-live
  std::vector<Alias> aliases;
  bool allows_duplicates = false;
  std::optional<bool> allows_undefined;  // if not given, only in a shared library
  std::optional<bool> allows_undefined_in_libraries;
  bool warns_of_undefined = false;  // in place of an error

  // What the image holds.
  std::shared_ptr<Planner> planner;  // replaces the usual order and addresses
  bool compresses_debug_sections = false;
  Strip strip = Strip::nothing;
  bool discards_locals = false;
  bool collects_sections = false;
  bool lists_collected_sections = false;
  bool merges_strings = true;
  CommonOrder common_order = CommonOrder::as_given;
  bool relaxes = true;
  bool has_frame_index = false;
  BuildId build_id;
  std::optional<bool> executable_stack;  // if not given, no, with a warning for an object that asks
  uint64_t stack_size = 0;
  uint64_t page_size = 0;  // 0 for the machine's
  std::optional<uint64_t> base_address;
  bool has_relro = true;

  // For the dynamic loader.
  std::optional<std::string> interpreter;  // empty for none; if not given, the machine's
  std::string soname;
  std::string output_name;  // stands in for that in the list of versions
  std::vector<std::string> run_paths;
  bool has_old_run_path = false;
  bool has_sysv_hash = false;
  bool has_gnu_hash = true;
  std::optional<bool> allows_text_relocations;  // if not given, the machine says
  bool warns_of_text_relocations = false;
  bool allows_copy_relocations = true;
  uint64_t dynamic_flags = 0;  // DF_1_ bits
  std::string init_function = "_init";
  std::string fini_function = "_fini";
  bool exports_all = false;
  Symbolic symbolic = Symbolic::nothing;
  std::vector<std::string> version_scripts;
  std::vector<std::string> dynamic_lists;
  std::vector<std::string> exported_patterns;
  std::vector<std::string> hidden_archives;  // --exclude-libs
  bool checks_version_script = false;        // --no-undefined-version
};

}  // namespace wick::ld
