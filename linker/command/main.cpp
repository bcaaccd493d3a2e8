#include <malloc.h>

#include <algorithm>

#include "common/command_line.h"
#include "common/error.h"
#include "common/output_file.h"
#include "linker/command/arguments.h"
#include "linker/command/grammar.h"
#include "linker/command/teardown.h"

namespace wick::ld {
namespace {

constexpr std::string_view kCommand = "wick-ld";

void print_help() {
  std::vector<HelpRow> rows;
  for (const Flag& flag : all_flags()) {
    if (!flag.help.empty()) rows.push_back({std::string(flag.names), flag.value_name, flag.help});
  }
  rows.push_back({"--verbose", "", "log each phase and its time to stderr"});
  rows.push_back({"--version", "", "print the version"});
  rows.push_back({"--help", "", "print this help"});
  print_output(format_help(kCommand, "[flags] INPUT... [@FILE]",
                           "Links ELF objects and libraries into an image.", rows));
  // libtool builds shared libraries only for a linker that says this.
  print_output(fmt::format("\n{}: supported targets: elf64-x86-64 elf32-i386\n", kCommand));
}

// Makefiles search this for the name to give to -m.
void print_emulations() {
  print_output("  Supported emulations:\n");
  for (const Target* target : kTargets) print_output(fmt::format("   {}\n", target->emulation));
}

void protect_files(const Files& files, const std::vector<std::string>& response_files) {
  for (const std::string& written : {files.output, files.map, files.rule})
    refuse_to_overwrite(written, response_files);
  if (files.map != Files::kStandardOutput && is_same_output(files.map, files.output))
    throw UsageError("the image and the map would both be written to '{}'", files.map);
  if (!files.rule.empty() &&
      (is_same_output(files.rule, files.output) || is_same_output(files.rule, files.map)))
    throw UsageError("the dependency file and another output would both be written to '{}'", files.rule);
}

int run(std::vector<std::string> arguments) {
  Request request;
  std::vector<std::string> response_files;
  bool wants_help = false;
  bool wants_version = false;
  CommandLine line(kCommand, "", "");
  line.preprocess([&](std::vector<std::string>& all) {
    all = read_arguments(expand_response_files(std::move(all), response_files), request);
    wants_help = std::erase(all, "--help") + std::erase(all, "-h") != 0;
    wants_version = std::erase(all, "--version") != 0;
  });

  return line.run(std::move(arguments), {}, [&](CommandLine::Invocation& invocation) {
    if (wants_help) return print_help(), 0;
    Files& files = request.files;
    // Build systems look for "GNU". libtool would take a number after a space for an ancient version of that.
    if (wants_version || request.prints_version) {
      print_output(fmt::format("{} {}{} (compatible with GNU ld)\n", kCommand, wants_version ? "" : "v",
                               WICK_VERSION));
      if (request.lists_emulations) print_emulations();
      if (wants_version || files.inputs.empty()) return 0;
    }
    if (files.inputs.empty() && files.addresses.scripts.empty())
      throw UsageError("there are no objects to link");
    if (files.output.empty()) throw UsageError("the output's name is empty");
    protect_files(files, response_files);
    const Teardown teardown(files.output);
    link_files(std::move(files), std::move(request.options), invocation.diagnostics, invocation.log, [&] {
      invocation.diagnostics.flush(kCommand);
      teardown.exit(request.may_fork);
    });
    return 1;
  });
}

}  // namespace
}  // namespace wick::ld

int main(int argc, char** argv) {
  // The heap then grows in one step and never shrinks. Each change of a mapping would stall the other
  // threads.
  constexpr int kHeapStep = 32 << 20;
  for (const int setting : {M_TOP_PAD, M_MMAP_THRESHOLD, M_TRIM_THRESHOLD}) mallopt(setting, kHeapStep);
  return wick::ld::run({argv + 1, argv + argc});
}
