#include "linker/command/flags.h"

#include <algorithm>
#include <bit>
#include <cerrno>
#include <cstdlib>

#include "common/error.h"
#include "common/parse.h"
#include "common/size.h"
#include "common/text.h"

namespace wick::ld {
namespace {

using Value = const std::string&;

const Target* parse_emulation(Value name) {
  if (name == "armelf") return &kArm;  // as a toolchain for bare boards has it
  std::string known;
  for (const Target* target : kTargets) {
    if (name == target->emulation) return target;
    known += fmt::format("{}{}", known.empty() ? "" : " or ", target->emulation);
  }
  throw UsageError("'-m {}' is not supported; use {}", name, known);
}

unsigned parse_thread_count(Value text) {
  const unsigned count = parse_integer<unsigned>(text).value_or(0);
  if (count == 0) throw UsageError("'{}' is not a number of threads", text);
  return count;
}

// As in a script: octal after a 0, and perhaps with K or M.
std::optional<uint64_t> parse_number(Value text) {
  char* end = nullptr;
  errno = 0;
  const uint64_t number = std::strtoull(text.c_str(), &end, 0);
  const std::string unit = to_lower(std::string_view(end));
  if (errno != 0 || (!unit.empty() && unit != "k" && unit != "m")) return std::nullopt;
  return number << (unit.empty() ? 0 : unit == "k" ? 10 : 20);
}

// The value is a sum of numbers and at most one symbol.
void take_alias(Request& r, Value argument) {
  const auto refuse = [&] {
    throw UsageError("'--defsym {}' is not supported; write NAME=NUMBER, NAME=SYMBOL or NAME=SYMBOL+NUMBER",
                     argument);
  };
  std::string text = argument;
  std::erase(text, ' ');
  const size_t equals = text.find('=');
  if (equals == 0 || equals == std::string::npos) refuse();
  Options::Alias alias = {text.substr(0, equals)};
  uint64_t sum = 0;
  for (size_t start = equals + 1, end = 0; end != std::string::npos; start = end) {
    const bool is_negative = text[start] == '-';
    if (is_negative || text[start] == '+') ++start;
    end = text.find_first_of("+-", start);
    const std::string term = text.substr(start, end - start);
    if (term.empty() || term.find_first_of("*/%()&|^<>~!=") != std::string::npos) refuse();
    if (term[0] < '0' || term[0] > '9') {
      if (is_negative || !alias.base.empty()) refuse();
      alias.base = term;
    } else if (const std::optional<uint64_t> number = parse_number(term)) {
      sum += is_negative ? -*number : *number;
    } else {
      refuse();
    }
  }
  alias.offset = static_cast<int64_t>(sum);
  r.options.aliases.push_back(std::move(alias));
}

void take_common_order(Request& r, Value order) {
  if (!order.empty() && !is_among(order, " ascending descending "))
    throw UsageError("the flag '--sort-common={}' is not supported", order);
  r.options.common_order =
      order == "ascending" ? Options::CommonOrder::ascending : Options::CommonOrder::descending;
}

// Given a file, GNU ld would take its symbols.
void take_run_folder(Request& r, Value path) {
  if (FileIdentity::of(path)) throw UsageError("'-R {}' names a file; only -R FOLDER is supported", path);
  r.options.run_paths.push_back(path);
}

void take_build_id(Request& r, Value style) {
  Options::BuildId& id = r.options.build_id = {};
  if (style.empty() || is_among(style, " sha1 tree ")) {
    id.size = 20;
  } else if (is_among(style, " md5 fast ")) {
    id.size = 16;
  } else if (const auto given = style.starts_with("0x") ? parse_hex_bytes(style.substr(2)) : std::nullopt;
             given && !given->empty()) {
    id.given = *given;
    id.size = id.given.size();
  } else if (style != "none") {
    throw UsageError("the flag '--build-id={}' is not supported", style);
  }
}

void take_compression(Request& r, Value kind) {
  if (!is_among(kind, " none zlib zlib-gabi "))
    throw UsageError("the flag '--compress-debug-sections={}' is not supported; use zlib (-gz=zlib)", kind);
  r.options.compresses_debug_sections = kind != "none";
}

void take_hash_style(Request& r, Value style) {
  if (!is_among(style, " sysv gnu both "))
    throw UsageError("the flag '--hash-style={}' is not supported", style);
  r.options.has_sysv_hash = style != "gnu";
  r.options.has_gnu_hash = style != "sysv";
}

void take_unresolved(Request& r, Value method) {
  if (!is_among(method, " report-all ignore-all ignore-in-object-files ignore-in-shared-libs "))
    throw UsageError("the flag '--unresolved-symbols={}' is not supported", method);
  r.options.allows_undefined = is_among(method, " ignore-all ignore-in-object-files ");
  r.options.allows_undefined_in_libraries = is_among(method, " ignore-all ignore-in-shared-libs ");
}

void take_hidden_archives(Request& r, Value list) {
  for (size_t start = 0, end = 0; end != std::string::npos; start = end + 1) {
    end = list.find_first_of(",:", start);
    r.options.hidden_archives.push_back(list.substr(start, end - start));
  }
}

void pop_mode(Request& r, Value /*value*/) {
  if (r.saved_modes.empty()) throw UsageError("--pop-state has no --push-state before it");
  r.mode = r.saved_modes.back();
  r.saved_modes.pop_back();
}

constexpr std::pair<std::string_view, uint64_t> kLoaderKeywords[] = {
    {"now", DF_1_NOW},         {"origin", DF_1_ORIGIN},        {"nodelete", DF_1_NODELETE},
    {"nodlopen", DF_1_NOOPEN}, {"initfirst", DF_1_INITFIRST},  {"interpose", DF_1_INTERPOSE},
    {"global", DF_1_GLOBAL},   {"nodefaultlib", DF_1_NODEFLIB}};

// Each asks for what wick-ld always does.
constexpr std::string_view kHarmlessKeywords =
    " combreloc common-page-size=0x1000 common-page-size=4096 nopack-relative-relocs nostart-stop-gc "
    "separate-code ";

void take_keyword(Request& r, Value keyword) {
  constexpr uint64_t kSmallestPage = 4096;
  constexpr uint64_t kLargestPage = 1 << 30;
  Options& options = r.options;
  const std::string value = keyword.substr(keyword.find('=') + 1);
  const auto* flag = std::ranges::find(kLoaderKeywords, keyword, [](const auto& row) { return row.first; });
  if (flag != std::end(kLoaderKeywords)) {
    options.dynamic_flags |= flag->second;
  } else if (keyword == "lazy") {
    options.dynamic_flags &= ~DF_1_NOW;
  } else if (is_among(keyword, " execstack noexecstack ")) {
    options.executable_stack = keyword == "execstack";
  } else if (is_among(keyword, " relro norelro ")) {
    options.has_relro = keyword == "relro";
  } else if (is_among(keyword, " defs undefs ")) {
    options.allows_undefined = keyword == "undefs";
  } else if (is_among(keyword, " text notext textoff ")) {
    options.allows_text_relocations = keyword != "text";
  } else if (keyword == "muldefs") {
    options.allows_duplicates = true;
  } else if (keyword == "nocopyreloc") {
    options.allows_copy_relocations = false;
  } else if (keyword.starts_with("stack-size=")) {
    options.stack_size = parse_size(value);
  } else if (keyword.starts_with("max-page-size=")) {
    options.page_size = parse_size(value);
    if (!std::has_single_bit(options.page_size) || options.page_size < kSmallestPage ||
        options.page_size > kLargestPage)
      throw UsageError("'-z {}' is not a power of two from 4K to 1G", keyword);
  } else if (!is_among(keyword, kHarmlessKeywords)) {
    throw UsageError("the flag '-z {}' is not supported", keyword);
  }
}

uint64_t parse_hex(std::string_view flag, Value text) {
  return parse_address(flag, to_lower(text).starts_with("0x") ? text : "0x" + text);
}

void take_base_address(Request& r, Value text) {
  constexpr uint64_t kPageSize = 4096;
  r.options.base_address = parse_hex("-Ttext-segment", text);
  if (*r.options.base_address % kPageSize != 0)
    throw UsageError("'-Ttext-segment {}' is not the start of a page", text);
}

void take_section_start(Request& r, Value text) {
  const size_t equals = text.rfind('=');
  if (equals == 0 || equals == std::string::npos)
    throw UsageError("--section-start takes NAME=ADDRESS, not '{}'", text);
  r.files.addresses.section_addresses[text.substr(0, equals)] =
      parse_hex("a section's start", text.substr(equals + 1));
}

void take_format(Request& r, Value name) {
  r.options.format = find_format(name);
  if (!r.options.format) throw UsageError("'--oformat {}' is not supported; use binary or ihex", name);
  if (name == "elf64-x86-64") r.options.target = &kX86_64;
  if (name == "elf32-littlearm") r.options.target = &kArm;
  if (name == "elf32-i386") r.options.target = &kX86_32;
}

void take_input_format(Request& r, Value name) {
  r.mode.is_raw = name == "binary";
  if (!r.mode.is_raw && !is_among(name, " default elf ") && find_format(name) != Options::Format::elf)
    throw UsageError("'-b {}' is not supported; use binary or default", name);
}

void take_library(Request& r, Value name) {
  if (r.mode.is_raw)
    throw UsageError("'-l{}' comes after -b binary; put '-b default' after the last file of data", name);
  r.files.inputs.push_back({name, true, r.mode});
}

void ignore(Request& /*request*/, Value /*value*/) {}

// Each of these makes a flag that sets one of the options: to a constant, to its value, or to one more value.
template <auto kMember, auto kValue>
void set(Request& r, Value /*value*/) {
  r.options.*kMember = kValue;
}

template <auto kMember>
void assign(Request& r, Value value) {
  r.options.*kMember = value;
}

template <auto kMember>
void append(Request& r, Value value) {
  (r.options.*kMember).push_back(value);
}

template <auto kMember, bool kValue>
void set_mode(Request& r, Value /*value*/) {
  r.mode.*kMember = kValue;
}

using Mode = Input::Mode;
using Output = Options::Output;

constexpr Flag kFlags[] = {
    {"-o,--output", "FILE", "write the image to FILE (default a.out)",
     [](Request& r, Value file) { r.files.output = file; }},
    {"-e,--entry", "SYMBOL", "start at this symbol or address", assign<&Options::entry>},
    {"-m", "MACHINE", "require elf_x86_64, elf_i386 or armelf_linux_eabi",
     [](Request& r, Value name) { r.options.target = parse_emulation(name); }},
    {"-pie,--pic-executable", "", "make a position-independent executable",
     set<&Options::output, Output::pie>},
    {"-no-pie", "", "make one with fixed addresses (the default)",
     [](Request& r, Value) {
       r.options.output = r.options.output == Output::shared ? Output::shared : Output::executable;
     }},
    {"-shared,-Bshareable", "", "make a shared library", set<&Options::output, Output::shared>},
    {"-r,-i,--relocatable,-Ur", "", "join the objects into one, for a later link",
     set<&Options::is_partial, true>},

    {"-l,--library", "NAME", "link libNAME.so or libNAME.a; -l:FILE links FILE", take_library},
    {"-L,--library-path", "FOLDER", "search here for libraries", append<&Options::library_folders>},
    {"-nostdlib", "", "search no folder of the system", set<&Options::searches_system_folders, false>},
    {"--sysroot", "FOLDER", "find the system's folders under this one", assign<&Options::sysroot>},
    {"-static,-Bstatic,-dn,-non_shared", "", "from here on, link no shared library",
     set_mode<&Mode::static_only, true>},
    {"-Bdynamic,-dy,-call_shared", "", "allow them again", set_mode<&Mode::static_only, false>},
    {"--whole-archive", "", "from here on, take every member of an archive",
     set_mode<&Mode::whole_archive, true>},
    {"--no-whole-archive", "", "take only those that are needed", set_mode<&Mode::whole_archive, false>},
    {"--as-needed", "", "from here on, ask for a shared library only if it is used",
     set_mode<&Mode::as_needed, true>},
    {"--no-as-needed", "", "ask for each one", set_mode<&Mode::as_needed, false>},
    {"-b,--format", "FORMAT", "binary links the files from here on as data; default ends that",
     take_input_format},
    {"--push-state", "", "save those four settings",
     [](Request& r, Value) { r.saved_modes.push_back(r.mode); }},
    {"--pop-state", "", "restore them", pop_mode},

    {"-u,--undefined", "SYMBOL", "take this symbol from an archive, and keep it",
     append<&Options::wanted_symbols>},
    {"--require-defined", "SYMBOL", "likewise, and fail without it", append<&Options::required_symbols>},
    {"--defsym", "NAME=VALUE", "define NAME as a number, or a symbol plus a number", take_alias},
    {"--wrap", "SYMBOL", "send uses to __wrap_SYMBOL, and __real_SYMBOL to it",
     append<&Options::wrapped_symbols>},
    {"--allow-multiple-definition", "", "take the first of two definitions",
     set<&Options::allows_duplicates, true>},
    {"--no-undefined", "", "refuse undefined symbols in a shared library too",
     set<&Options::allows_undefined, false>},
    {"--allow-shlib-undefined", "", "let the libraries need what the link lacks",
     set<&Options::allows_undefined_in_libraries, true>},
    {"--no-allow-shlib-undefined", "", "", set<&Options::allows_undefined_in_libraries, false>},
    {"--unresolved-symbols", "METHOD", "", take_unresolved},
    {"--warn-unresolved-symbols", "", "only warn of undefined symbols",
     set<&Options::warns_of_undefined, true>},
    {"--error-unresolved-symbols", "", "", set<&Options::warns_of_undefined, false>},
    {"--sort-common", "[=ORDER]", "place an object's common symbols by alignment", take_common_order},

    {"--gc-sections", "", "leave out sections that nothing uses", set<&Options::collects_sections, true>},
    {"--no-gc-sections", "", "", set<&Options::collects_sections, false>},
    {"--print-gc-sections", "", "list them", set<&Options::lists_collected_sections, true>},
    {"--no-print-gc-sections", "", "", set<&Options::lists_collected_sections, false>},
    {"--why-live", "SYMBOL", "say what brought this symbol into the image",
     append<&Options::explained_symbols>},
    {"-Map", "FILE", "write a map of the image to FILE", [](Request& r, Value file) { r.files.map = file; }},
    {"-M,--print-map", "", "print the map",
     [](Request& r, Value) { r.files.map = std::string(Files::kStandardOutput); }},
    {"--dependency-file", "FILE", "write a rule for make that lists the files read",
     [](Request& r, Value file) { r.files.rule = file; }},
    {"-s,--strip-all", "", "leave out symbols and debugging sections",
     set<&Options::strip, Options::Strip::all>},
    {"-S,--strip-debug", "", "leave out debugging sections",
     [](Request& r, Value) { r.options.strip = std::max(r.options.strip, Options::Strip::debug); }},
    {"--compress-debug-sections", "KIND", "zlib or none", take_compression},
    {"-x,--discard-all", "", "leave out local symbols", set<&Options::discards_locals, true>},
    {"--build-id", "[=STYLE]", "add a note that identifies the image", take_build_id},
    {"--eh-frame-hdr", "", "add an index for unwinding", set<&Options::has_frame_index, true>},
    {"--no-eh-frame-hdr", "", "", set<&Options::has_frame_index, false>},
    {"--relax", "", "", set<&Options::relaxes, true>},
    {"--no-relax", "", "keep loads from the GOT as they are", set<&Options::relaxes, false>},
    {"-Ttext-segment", "ADDRESS", "put the ELF header here", take_base_address},
    {"-T,--script", "FILE", "follow this linker script",
     [](Request& r, Value file) {
       if (r.files.addresses.scripts.empty()) r.files.addresses.inputs_before_scripts = r.files.inputs.size();
       r.files.addresses.scripts.push_back(file);
     }},
    {"-Ttext", "ADDRESS", "put the code here (in hex)",
     [](Request& r, Value at) { take_section_start(r, ".text=" + at); }},
    {"-Tdata", "ADDRESS", "likewise, the data",
     [](Request& r, Value at) { take_section_start(r, ".data=" + at); }},
    {"-Tbss", "ADDRESS", "and bss", [](Request& r, Value at) { take_section_start(r, ".bss=" + at); }},
    {"--section-start", "NAME=ADDRESS", "and any section", take_section_start},
    {"-N,--omagic", "", "put all sections in one writable segment",
     [](Request& r, Value) {
       r.files.addresses.is_paged = false;
       r.files.addresses.is_all_writable = true;
     }},
    {"-n,--nmagic", "", "begin no section on a new page",
     [](Request& r, Value) { r.files.addresses.is_paged = false; }},
    {"--rom", "ADDRESS:SIZE", "put code and constants here, and store the data",
     [](Request& r, Value area) { r.files.addresses.rom = parse_area("--rom", area); }},
    {"--ram", "ADDRESS:SIZE", "with --rom, put data and bss here",
     [](Request& r, Value area) { r.files.addresses.ram = parse_area("--ram", area); }},
    {"--oformat", "FORMAT", "write binary or ihex in place of ELF", take_format},
    {"-z", "KEYWORD", "now, relro, norelro, defs, notext, execstack and more", take_keyword},

    {"-dynamic-linker,-I", "FILE", "name this loader in the image", assign<&Options::interpreter>},
    {"--no-dynamic-linker", "", "name none", [](Request& r, Value) { r.options.interpreter.emplace(); }},
    {"-soname,-h", "NAME", "what programs ask for to get this shared library", assign<&Options::soname>},
    {"-rpath", "FOLDER", "have the loader search here", append<&Options::run_paths>},
    {"-R", "FOLDER", "", take_run_folder},
    {"-rpath-link", "FOLDER", "search here for the libraries that libraries need",
     append<&Options::link_paths>},
    {"--enable-new-dtags", "", "", set<&Options::has_old_run_path, false>},
    {"--disable-new-dtags", "", "record that as DT_RPATH", set<&Options::has_old_run_path, true>},
    {"--hash-style", "STYLE", "gnu (the default), sysv or both", take_hash_style},
    {"-E,--export-dynamic", "", "let libraries see every global symbol", set<&Options::exports_all, true>},
    {"--no-export-dynamic", "", "", set<&Options::exports_all, false>},
    {"--export-dynamic-symbol", "PATTERN", "let them see these", append<&Options::exported_patterns>},
    {"--dynamic-list", "FILE", "or those that the file lists", append<&Options::dynamic_lists>},
    {"--version-script", "FILE", "give symbols versions, or hide them", append<&Options::version_scripts>},
    {"--no-undefined-version", "", "refuse a name there that nothing defines",
     set<&Options::checks_version_script, true>},
    {"--undefined-version", "", "", set<&Options::checks_version_script, false>},
    {"--exclude-libs", "ARCHIVES", "export nothing from these, or from ALL", take_hidden_archives},
    {"-Bsymbolic", "", "bind a shared library to its own definitions",
     set<&Options::symbolic, Options::Symbolic::all>},
    {"-Bsymbolic-functions", "", "likewise, for functions",
     set<&Options::symbolic, Options::Symbolic::functions>},
    {"-Bno-symbolic", "", "", set<&Options::symbolic, Options::Symbolic::nothing>},
    {"-init", "SYMBOL", "have the loader call this first (default _init)", assign<&Options::init_function>},
    {"-fini", "SYMBOL", "and this last (default _fini)", assign<&Options::fini_function>},

    {"--fatal-warnings", "", "fail on a warning", set<&Options::fails_on_warning, true>},
    {"--warn-textrel,--warn-shared-textrel", "", "", set<&Options::warns_of_text_relocations, true>},
    {"--no-fatal-warnings", "", "", set<&Options::fails_on_warning, false>},
    {"--threads", "N", "use at most N threads (default: one for each processor)",
     [](Request& r, Value count) { r.options.threads = parse_thread_count(count); }},
    {"--no-fork", "", "leave no clearing up to a child process",
     [](Request& r, Value) { r.may_fork = false; }},
    {"-v", "", "print the version, and go on", [](Request& r, Value) { r.prints_version = true; }},
    {"-V", "", "likewise, with the machines that -m takes",
     [](Request& r, Value) { r.prints_version = r.lists_emulations = true; }},

    // These ask for what wick-ld always does, or for nothing that reaches the image.
    {"--start-group,--end-group,-(,-),-g,-X,--discard-locals,--demangle,--no-copy-dt-needed-entries,"
     "--no-keep-memory,--no-warn-execstack,--warn-execstack,--no-warn-rwx-segments,--warn-common,--warn-once,"
     "--no-warn-mismatch,--no-warn-search-mismatch,--no-demangle,--no-color-diagnostics,-EL,"
     "--reduce-memory-overheads,--use-blx,--long-plt",
     "", "", ignore},
    {"-plugin,-plugin-opt,-O", "VALUE", "", ignore},
    {"--color-diagnostics", "[=WHEN]", "", ignore},
    {"--icf", "MODE", "",
     [](Request&, Value mode) {
       if (mode != "none") throw UsageError("the flag '--icf={}' is not supported", mode);
     }},
};

}  // namespace

std::span<const Flag> all_flags() { return kFlags; }

}  // namespace wick::ld
