#pragma once

#include "linker/input/inputs.h"
#include "linker/symbols/loose_names.h"

namespace wick::ld {

// Grows a link until no library has anything more that it needs.
class Resolver {
 public:
  // `on_read` is called whenever there may be new objects, before their symbols are entered.
  Resolver(
      Modules& modules, const Options& options, Diagnostics& diagnostics,
      std::function<void()> on_read = [] {});

  // Each may be called again and again. Returns false if an input could not be read.
  bool add(std::vector<Input> inputs);
  // More members for the bundled runtime.
  void add_bundled(EmbeddedFiles members);
  // Enters the linker's own code or symbols. `uses` binds the first of its symbols that are not local.
  ObjectId add_synthetic(std::string name, const elf::Object& contents, std::span<const GlobalId> uses = {});
  // The definition that a flag or END means by a name, drawn from a library if need be; `none` if there is no
  // single one.
  GlobalId find(std::string_view name, Spelling spelling = {});

  // Whether a member of an archive could not be read.
  bool has_failed() const { return reader_.has_failed(); }
  Modules& modules() { return modules_; }
  LooseNames& loose_names() { return loose_names_; }

 private:
  void settle();
  void wrap_new_objects();
  void require_for_shared_libraries();
  void bind_to_library(Global& global, LibraryId library, uint32_t index);
  void bind_to_version(Global& global);
  const Offer* choose_offer(Global& global);
  bool take_members();
  bool take_members_for_commons();
  bool match_loosely();
  GlobalId add_pointer(std::string_view name, GlobalId callee);

  Modules& modules_;
  const Options& options_;
  Diagnostics& diagnostics_;
  std::function<void()> on_read_;
  InputReader reader_;
  LooseNames loose_names_;
  size_t objects_wrapped_ = 0;
  size_t commons_asked_ = 0;
  size_t libraries_asked_ = 0;
};

}  // namespace wick::ld
