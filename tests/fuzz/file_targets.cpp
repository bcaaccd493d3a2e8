// Binary files and scripts, through every command that reads them.
#include "assembler/assemble.h"
#include "common/error.h"
#include "linker/link.h"
#include "linker/map/html.h"
#include "linker/map/json.h"
#include "linker/map/layout.h"
#include "linker/map/readers.h"
#include "linker/map/svg.h"
#include "linker/map/text.h"
#include "loader/dos/launch.h"
#include "loader/raw_image.h"
#include "tests/fuzz/brief_run.h"
#include "tests/fuzz/targets.h"

namespace wick::fuzz {
namespace {

namespace map = ld::map;

// What the input is linked with.
constexpr std::string_view kMain = R"(
        global _start, table
        extern helper
        common shared 8:4
        section .text
_start: call helper wrt ..plt
        section .rodata
        db "text", 0
        section .data
table:  dq _start, shared
        section .bss
        resb 32
)";

const InputFile& main_object() {
  static const InputFile object = [] {
    Diagnostics diagnostics;
    const auto source = InputFile::from_constant("main.asm", bytes_of(kMain));
    return InputFile::from_memory(
        "main.o", as::assemble(source, {.target = &kX86_64}, diagnostics).value_or(as::Assembly()).object);
  }();
  return object;
}

InputFile refuse_file(const std::string& path) { throw Error("cannot read '{}'", path); }

template <class Read>
bool accepts(const Read& read) {
  try {
    return read();
  } catch (const Error&) {
    return false;
  }
}

bool draw(map::Map stated) {
  const map::Map whole = map::complete(std::move(stated), true);
  const auto drop = [](std::string_view) {};
  map::Extras extras = {.with_symbols = true, .diff = map::compare(whole, whole)};
  map::format_memory(whole);
  map::format_pieces(whole);
  map::write_symbols(whole, drop);
  map::draw_svg(whole);
  map::write_html(whole, [](std::string_view) {});
  accepts([&] { return !(extras.answers = map::ask(whole, "helper+1")).empty(); });
  for (const map::Answer& answer : extras.answers) map::format_answer(whole, answer);
  map::write_json(whole, extras, drop);
  return true;
}

ld::Options lonely_options() {
  return {.threads = 1, .searches_system_folders = false, .open_file = refuse_file};
}

bool link(std::vector<ld::Input> inputs, const ld::Options& options) {
  Diagnostics diagnostics;
  const bool is_linked = ld::link_image(std::move(inputs), options, diagnostics).has_value();
  diagnostics.render("wick-ld");
  return is_linked;
}

// The file's size chooses among the flags that it is not likely to mind.
bool link_variously(const InputFile& file) {
  ld::Options options = lonely_options();
  const size_t choice = file.bytes().size() / 8;
  options.collects_sections = (choice & 1) != 0;
  options.has_frame_index = (choice & 2) != 0;
  bool is_linked = link({ld::Input::of(main_object()), ld::Input::of(file)}, options);
  options.allows_undefined = options.allows_text_relocations = true;
  options.entry = "helper";
  is_linked |= link({{.name = file.name(), .mode = {.whole_archive = true}, .contents = file}}, options);
  options.entry.clear();
  is_linked |= link({ld::Input::of(file)}, options);
  options.compresses_debug_sections = (choice & 8) != 0;
  options.is_partial = true;
  link({ld::Input::of(file), ld::Input::of(main_object())}, options);
  link({ld::Input::of(file)}, options);
  options.is_partial = false;
  options.output = ld::Options::Output::shared;
  return ((choice & 4) != 0 && link({ld::Input::of(file)}, options)) || is_linked;
}

}  // namespace

bool try_elf(ByteView input) {
  const InputFile file = InputFile::from_constant("input", input);
  const bool is_drawn = accepts([&] { return draw(map::read_elf(file)); });
  const bool is_linked = link_variously(file);
  const bool has_run = accepts([&] { return BriefRun(elf::File(file), {}).run(), true; });
  return is_drawn && (is_linked || has_run);
}

bool try_archive(ByteView input) {
  const InputFile file = InputFile::from_constant("input.a", input);
  const bool is_drawn =
      elf::is_archive(input) && accepts([&] { return draw(map::read_archive(file, refuse_file)); });
  return link_variously(file) && is_drawn;
}

// The text is also read as a version script, and as the stub that stands for a library.
bool try_script(ByteView input) {
  const InputFile file = InputFile::from_constant("input.ld", input);
  ld::Options options = lonely_options();
  options.allows_undefined = true;
  options.open_file = [&](const std::string& path) {
    return path == file.name() ? file : path == main_object().name() ? main_object() : refuse_file(path);
  };
  std::vector<ld::Input> inputs = {ld::Input::of(main_object())};

  ld::Options versioned = options;
  versioned.output = ld::Options::Output::shared;
  versioned.allows_text_relocations = true;
  versioned.version_scripts = {file.name()};
  bool is_other = link(inputs, versioned);
  is_other |= link({inputs.front(), ld::Input::of(file)}, options);

  Diagnostics diagnostics;
  const bool is_applied = accepts(
      [&] { return ld::apply_address_flags({.scripts = {file.name()}}, inputs, options, diagnostics); });
  diagnostics.render("wick-ld");
  return (is_applied && link(inputs, options)) || is_other;
}

bool try_mz(ByteView input) {
  const InputFile file = InputFile::from_constant("input.com", input);
  return accepts([&] {
    const dos::Executable executable =
        dos::read_executable(file, dos::recognise(file).value_or(dos::Executable::Kind::com));
    const bool is_drawn = accepts([&] { return draw(map::read_dos(file, executable)); });
    const elf::File description = dos::open_description(executable, file.name());
    run::Options options;
    run::dos::equip(options, executable, description);
    return BriefRun(description, options).run(), is_drawn;
  });
}

bool try_hex(ByteView input) {
  const InputFile file = InputFile::from_constant("input.hex", input);
  return run::is_intel_hex(file) && accepts([&] {
           const Target* target = input.size() % 2 == 0 ? &kX86_32 : &kArm;
           return BriefRun(run::wrap_raw_image(file, {.target = target}), {}).process().entry() != 0;
         });
}

}  // namespace wick::fuzz
