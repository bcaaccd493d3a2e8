#include "linker/link.h"

#include <sys/stat.h>
#include <unistd.h>

#include <mutex>
#include <set>

#include "common/command_line.h"
#include "common/error.h"
#include "common/make_rule.h"
#include "linker/clib/c_library.h"
#include "linker/clib/thunks.h"
#include "linker/dos/link.h"
#include "linker/layout/collect.h"
#include "linker/map/report.h"
#include "linker/output/failures.h"
#include "linker/output/image.h"
#include "linker/output/partial.h"
#include "linker/script/raw_formats.h"
#include "linker/symbols/conventions.h"
#include "linker/symbols/entry.h"
#include "linker/symbols/exports.h"
#include "linker/symbols/marks.h"
#include "linker/tables/loader_tables.h"

namespace wick::ld {
namespace {

// With less input than this for each, threads cost more than they save.
constexpr uint64_t kBytesPerThread = 1 << 20;

Workers hire_workers(const Objects& objects, const Options& options) {
  uint64_t size = 0;
  for (const Object& object : objects) size += object.file.bytes().size();
  return {options.threads, size / kBytesPerThread};
}

// Draws from the libraries what the flags and the script name.
std::vector<Root> find_named_symbols(Resolver& resolver, const Options& options, Diagnostics& diagnostics) {
  std::vector<Root> roots;
  for (const std::string& name : options.wanted_symbols)
    roots.push_back({resolver.find(name), "is named by -u"});
  for (const std::string& name : options.required_symbols) {
    roots.push_back({resolver.find(name), "is named by --require-defined"});
    if (roots.back().global == GlobalId::none)
      diagnostics.error({}, "'{}', named by --require-defined, is not defined", name);
  }
  for (const Options::Alias& alias : options.aliases) {
    if (alias.base.empty()) continue;
    resolver.modules().symbols.require(resolver.modules().symbols.intern(alias.base));  // it may be a mark
    roots.push_back({resolver.find(alias.base), "is named by --defsym"});
  }
  for (const std::string& name : options.planner ? options.planner->uses() : std::vector<std::string>())
    roots.push_back({resolver.find(name), "is used by the script"});
  return roots;
}

// A table that describes one section, as ARM's for unwinding does, goes when that has gone.
void drop_orphaned_dependents(Objects& objects) {
  for (Object& object : objects) {
    for (const uint32_t index : object.dependent_sections) {
      const uint32_t link = object.file.sections()[index].sh_link;
      if (link != 0 && !object.sections[link].is_kept) object.sections[index].is_kept = false;
    }
  }
}

// Leaves out what the script or --gc-sections drops. Returns what the flags ask to be told about it.
std::string choose_sections(Modules& modules, std::vector<Root> roots, const Options& options) {
  if (options.planner) options.planner->select(modules.objects);
  drop_orphaned_dependents(modules.objects);
  if (!options.collects_sections && options.explained_symbols.empty()) return {};
  const Symbols& symbols = modules.symbols;
  roots.push_back({symbols.find(options.init_function), "runs at the start"});
  roots.push_back({symbols.find(options.fini_function), "runs at the end"});
  for (const Global& global : symbols.globals()) {
    if (global.is_exported) roots.push_back({symbols.globals().id_of(global), "is exported"});
  }
  std::string report = options.collects_sections ? collect_sections(modules, roots, options) : "";
  if (!options.explained_symbols.empty()) report += explain_symbols(modules, roots, options);
  return report;
}

void report_unresolved(Resolver& resolver, const IndirectLibraries& indirect, const Scan& scan,
                       const Options& options, Diagnostics& diagnostics) {
  Diagnostics found;
  check_libraries(resolver.modules(), indirect, options, found);
  report_undefined(resolver, scan.undefined, found);
  for (Diagnostic diagnostic : found.all()) {
    if (options.warns_of_undefined) diagnostic.severity = Severity::warning;
    diagnostics.add(std::move(diagnostic));
  }
}

void refuse_warnings(const Options& options, const Diagnostics& diagnostics) {
  if (options.fails_on_warning && !diagnostics.all().empty())
    throw Error("--fatal-warnings makes that an error");
}

// What a machine adds for one layout, such as veneers, calls for another. Only the last one's warnings count.
bool place_sections(Program& program, std::span<const GlobalId> marks, Diagnostics& diagnostics) {
  const Modules& modules = *program.modules;
  const Options& options = program.options;
  Diagnostics found;
  do {
    found = {};
    Plan plan = options.planner ? options.planner->arrange(modules, options, found)
                                : make_usual_plan(modules, options);
    if (found.error_count() != 0) break;
    const auto values = std::move(plan.values);
    program.layout = lay_out(modules, std::move(plan), options, found);
    program.assign_addresses(marks, values);
  } while (program.backend && program.backend->adjust(program));
  for (const Diagnostic& diagnostic : found.all()) diagnostics.add(diagnostic);
  return found.error_count() == 0;
}

// `report` receives what is meant for standard output. From 16-bit inputs, `executable` is the result.
std::optional<Program> link_program(std::vector<Input> inputs, const Options& options, std::string& report,
                                    std::optional<dos::Executable>& executable, Diagnostics& diagnostics,
                                    const Log& log) {
  const auto has_failed = [&, earlier = diagnostics.error_count()] {
    return diagnostics.error_count() > earlier;
  };
  auto owner = std::make_unique<Modules>();
  Modules& modules = *owner;
  MergedStrings strings(options);
  Resolver resolver(modules, options, diagnostics, [&] { strings.begin(modules.objects); });
  reserve_assigned_names(modules.symbols, options);
  if (!log.phase("read and resolve", [&] { return resolver.add(std::move(inputs)); })) return std::nullopt;
  if (modules.target == nullptr) throw Error("there are no objects to link");
  std::vector<Root> roots = find_named_symbols(resolver, options, diagnostics);
  if (is_for_dos(modules)) {
    if (options.planner) throw Error("a 16-bit DOS program takes no script, fixed address or --oformat");
    executable = log.phase("link for DOS", [&] { return link_for_dos(resolver, options, diagnostics); });
    return std::nullopt;
  }
  if (!log.phase("add the C library", [&] { return add_c_library(resolver, options, diagnostics); }))
    return std::nullopt;
  add_thunks(resolver, diagnostics);
  const Entry entry = choose_entry(resolver, options, diagnostics);
  roots.insert(roots.begin(), {entry.global, "is the entry point"});
  // With no entry there is no start-up code either, and the C library would miss that.
  if (resolver.has_failed() || (has_failed() && has_c_library(modules))) return std::nullopt;
  check_conventions(modules, diagnostics);

  const IndirectLibraries indirect =
      log.phase("choose libraries", [&] { return choose_needed_libraries(modules, options, diagnostics); });
  const std::vector<GlobalId> marks = provide_marks(resolver, options);
  modules.symbols.allocate_commons(modules.objects, options.common_order);
  const auto versions =
      log.phase("choose exports", [&] { return choose_exports(modules, indirect, options, diagnostics); });
  report = log.phase("choose sections", [&] { return choose_sections(modules, std::move(roots), options); });

  Tables tables(resolver);
  Decider decider(modules, options);
  Scan scan = log.phase("scan relocations", [&] {
    return scan_relocations(modules, decider, options, hire_workers(modules.objects, options));
  });
  report_unresolved(resolver, indirect, scan, options, diagnostics);
  if (scan.patches_constants && (options.warns_of_text_relocations || !options.allows_text_relocations)) {
    Diagnostic& warning =
        diagnostics.warning({}, "the loader will have to patch code or constants (DT_TEXTREL)");
    if (!options.allows_text_relocations)
      warning.help("'-z notext' accepts that, and '-z text' shows where{}",
                   options.output == Options::Output::pie ? "; -no-pie avoids it" : "");
  }
  report_failures(modules, scan.failures, options, diagnostics);
  const auto make_backend = machine_of(*modules.target).make_backend;
  std::unique_ptr<Backend> backend =
      make_backend != nullptr ? make_backend(modules, tables, options, diagnostics) : nullptr;
  if (has_failed()) return std::nullopt;

  log.phase("merge strings", [&] { strings.finish(modules.objects, tables); });
  const TableId build_id =
      options.build_id.size != 0 ? add_build_id(tables, options.build_id) : TableId::none;
  Slots slots(modules, std::move(scan), tables, options);
  const bool has_loader = is_dynamic(modules, options);
  DynamicSymbols dynamic_symbols =
      has_loader ? DynamicSymbols(modules, slots, versions, tables, options) : DynamicSymbols();
  slots.add_relocation_tables(*modules.target, tables, dynamic_symbols.table());
  if (has_loader) add_dynamic_section(modules, slots, dynamic_symbols, tables, options);
  if (options.has_frame_index) add_frame_index(modules, tables);
  if (const Bytes note = write_module_note(entry.image_note); !note.empty())
    tables.add({ModuleNote::kSectionName, SHT_NOTE, 0, 4}, note);

  Program program = {std::move(owner),   options,          std::move(decider),         std::move(tables),
                     std::move(strings), std::move(slots), std::move(dynamic_symbols), build_id,
                     std::move(backend)};
  if (!log.phase("lay out", [&] { return place_sections(program, marks, diagnostics); })) return std::nullopt;
  refuse_warnings(options, diagnostics);
  program.entry_address = program.addresses[entry.global] + entry.offset;
  return program;
}

// `destination` is Bytes or an OutputFile. Returns whether every relocation could be applied.
template <class Destination>
bool emit(const Program& program, Options::Strip strip, Destination& destination, Diagnostics& diagnostics,
          const Log& log) {
  const Workers workers = hire_workers(program.modules->objects, program.options);
  const Image image = log.phase("plan the image", [&] { return plan_image(program, strip, workers); });
  const std::vector<RelocationFailure> failures =
      log.phase("relocate and write", [&] { return write_image(image, destination, workers); });
  report_failures(*program.modules, failures, program.options, diagnostics);
  return failures.empty();
}

bool emit_raw(const Program& program, OutputFile& output, Diagnostics& diagnostics, const Log& log) {
  check_raw_size(*program.options.format, program.layout);
  Bytes image;
  if (!emit(program, Options::Strip::all, image, diagnostics, log)) return false;
  const std::optional<uint64_t> entry =
      program.entry_address != 0 ? std::optional(program.entry_address) : std::nullopt;
  output.write(write_raw_format(*program.options.format, program.layout, image, entry));
  return true;
}

// The map is read from an image, as wick-map reads it; one that still has its symbols, whatever the output
// has.
std::optional<std::string> describe(const Program& program, const std::string& name,
                                    Diagnostics& diagnostics) {
  Bytes bytes;
  if (!emit(program, std::min(program.options.strip, Options::Strip::debug), bytes, diagnostics, {}))
    return std::nullopt;
  return map::format_report(elf::File(InputFile::from_memory(name, std::move(bytes))));
}

// What a link writes besides the image.
struct Texts {
  std::string report;  // for standard output
  std::string map;
  std::function<std::string()> make_rule;
};

// `fill(output)` returns whether it succeeded. The image is replaced last, so that any failure spares it.
template <class Fill>
bool write_files(const Files& files, Texts texts, const Fill& fill, const Log& log,
                 OutputFile::Kind kind = OutputFile::Kind::executable) {
  if (files.map == Files::kStandardOutput) texts.report += texts.map;
  // A pipe cannot be out of room, but its reader may stall or leave, and the image should not wait on that.
  struct stat status = {};
  const bool prints_last =
      texts.report.empty() || (fstat(STDOUT_FILENO, &status) == 0 && S_ISFIFO(status.st_mode));
  if (!prints_last) print_output(texts.report);
  {
    OutputFile output(files.output, kind);
    if (!fill(output)) return false;
    std::optional<OutputFile> rule;
    if (!files.rule.empty()) rule.emplace(files.rule).write(bytes_of(texts.make_rule()));
    if (!files.map.empty() && files.map != Files::kStandardOutput) write_file(files.map, bytes_of(texts.map));
    if (rule) rule->commit();
    rule.reset();
    log.phase("replace the output", [&] { output.commit(); });
  }
  if (prints_last && !texts.report.empty()) print_output(texts.report);
  return true;
}

bool write_outputs(const Program& program, const Files& files, Texts texts, Diagnostics& diagnostics,
                   const Log& log) {
  if (!files.map.empty()) {
    std::optional<std::string> map =
        log.phase("map", [&] { return describe(program, files.output, diagnostics); });
    if (!map) return false;
    texts.map = std::move(*map);
  }
  const auto fill = [&](OutputFile& output) {
    return program.options.is_raw() ? emit_raw(program, output, diagnostics, log)
                                    : emit(program, program.options.strip, output, diagnostics, log);
  };
  return write_files(files, std::move(texts), fill, log);
}

bool write_dos_outputs(const dos::Executable& executable, const Files& files, Texts texts, const Log& log) {
  const InputFile program = InputFile::from_memory(files.output, dos::write_executable(executable));
  const bool is_com = executable.kind == dos::Executable::Kind::com;
  if (!files.map.empty())
    texts.map =
        map::format_report(program, is_com ? executable : dos::read_executable(program, executable.kind));
  const auto fill = [&](OutputFile& output) { return output.write(program.bytes()), true; };
  return write_files(files, std::move(texts), fill, log);
}

std::optional<Bytes> join_objects(std::vector<Input> inputs, const Options& options, Diagnostics& diagnostics,
                                  const Log& log) {
  Modules modules;
  Resolver resolver(modules, options, diagnostics);
  if (!log.phase("read and resolve", [&] { return resolver.add(std::move(inputs)); })) return std::nullopt;
  if (modules.target == nullptr) throw Error("there are no objects to link");
  find_named_symbols(resolver, options, diagnostics);
  check_conventions(modules, diagnostics);
  drop_orphaned_dependents(modules.objects);
  Bytes object = log.phase("join", [&] { return link_partially(modules, options, diagnostics); });
  if (diagnostics.error_count() != 0) return std::nullopt;
  refuse_warnings(options, diagnostics);
  return object;
}

// -r. Returns whether it succeeded.
bool write_joined_object(Files& files, const Options& options, Texts texts, Diagnostics& diagnostics,
                         const Log& log) {
  if (options.planner || options.is_position_independent() || options.collects_sections ||
      !options.aliases.empty() || !options.entry.empty() || options.base_address || !files.map.empty()) {
    throw UsageError(
        "-r makes an object, so scripts, addresses, -e, -pie, -shared, -Map, --defsym and --gc-sections "
        "belong to the final link");
  }
  const std::optional<Bytes> object = join_objects(std::move(files.inputs), options, diagnostics, log);
  if (!object) return false;
  const auto fill = [&](OutputFile& output) { return output.write(*object), true; };
  return write_files(files, std::move(texts), fill, log, OutputFile::Kind::data);
}

std::vector<Input> as_inputs(std::vector<InputFile> files) {
  std::vector<Input> inputs;
  inputs.reserve(files.size());
  for (InputFile& file : files) inputs.push_back(Input::of(std::move(file)));
  return inputs;
}

std::optional<Bytes> link_in_memory(std::vector<Input> inputs, const Options& options,
                                    std::optional<dos::Executable>& executable, Diagnostics& diagnostics,
                                    const Log& log) {
  try {
    if (options.is_partial) return join_objects(std::move(inputs), options, diagnostics, log);
    std::string report;
    const std::optional<Program> program =
        link_program(std::move(inputs), options, report, executable, diagnostics, log);
    if (executable) return Bytes();
    if (Bytes bytes; program && emit(*program, options.strip, bytes, diagnostics, log)) return bytes;
  } catch (const Error& error) {
    diagnostics.error({}, "{}", error.what());
  }
  return std::nullopt;
}

}  // namespace

std::optional<Bytes> link_image(std::vector<Input> inputs, const Options& options, Diagnostics& diagnostics,
                                const Log& log) {
  std::optional<dos::Executable> executable;
  std::optional<Bytes> image = link_in_memory(std::move(inputs), options, executable, diagnostics, log);
  if (executable) image = dos::write_executable(*executable);
  return image;
}

std::optional<Bytes> link_image(std::vector<InputFile> files, const Options& options,
                                Diagnostics& diagnostics, const Log& log) {
  return link_image(as_inputs(std::move(files)), options, diagnostics, log);
}

std::optional<Bytes> link_to_run(std::vector<Input> inputs, const Options& options,
                                 std::optional<dos::Executable>& executable, Diagnostics& diagnostics,
                                 const Log& log) {
  return link_in_memory(std::move(inputs), options, executable, diagnostics, log);
}

void link_files(Files files, Options options, Diagnostics& diagnostics, const Log& log,
                const std::function<void()>& on_success) {
  const InputGuard guards[] = {InputGuard(files.output), InputGuard(files.map), InputGuard(files.rule)};
  std::set<std::string> paths_read;
  std::mutex mutex;
  options.open_file = [&](const std::string& path) {
    InputFile input = InputFile::read(path);
    for (const InputGuard& guard : guards) guard.check(input.name(), input.identity());
    if (!files.rule.empty()) {
      const std::lock_guard lock(mutex);
      paths_read.insert(path);
    }
    return input;
  };
  options.output_name = files.output.substr(files.output.rfind('/') + 1);
  if (!apply_address_flags(files.addresses, files.inputs, options, diagnostics)) return;
  Texts texts = {.make_rule = [&] {
    return make_rule(escape_for_make(files.output), std::vector(paths_read.begin(), paths_read.end()), true);
  }};
  if (options.is_partial) {
    if (write_joined_object(files, options, std::move(texts), diagnostics, log)) on_success();
    return;
  }
  std::optional<dos::Executable> executable;
  const std::optional<Program> program =
      link_program(std::move(files.inputs), options, texts.report, executable, diagnostics, log);
  if (executable ? write_dos_outputs(*executable, files, std::move(texts), log)
                 : program && write_outputs(*program, files, std::move(texts), diagnostics, log)) {
    on_success();
  }
}

}  // namespace wick::ld
