#pragma once

#include <variant>

#include "common/diagnostics.h"
#include "linker/input/libraries.h"
#include "linker/input/object.h"
#include "linker/options.h"

namespace wick::ld {

struct System;

// Opens inputs, and sorts them into objects and libraries. Reports every one that cannot be linked, and every
// one whose target differs from the link's.
class InputReader {
 public:
  InputReader(Objects& objects, Libraries& libraries, const Options& options, Diagnostics& diagnostics)
      : objects_(objects), libraries_(libraries), options_(options), diagnostics_(diagnostics) {}

  // Null until an input has shown it.
  const Target* target() const { return target_; }
  const System& system() const;
  bool has_failed() const { return has_failed_; }

  // These follow all earlier inputs.
  void read(std::vector<Input> inputs);
  void read_members(std::span<const Offer* const> offers);
  // Does nothing the second time.
  void read_bundled_runtime();
  void read_bundled(EmbeddedFiles members);

 private:
  // An object that is yet to be read.
  struct Job {
    std::function<InputFile()> open;
    uint64_t position;
    Object::Origin origin = Object::Origin::named;
    bool is_member = false;  // so it must be an object
    std::string_view taken_for;
  };

  // The text of an error, or a file that is no object, or an object.
  using Result = std::variant<std::string, InputFile, Object>;

  std::vector<Result> run(std::span<const Job> jobs) const;
  void accept(Result& result);
  void read_objects(std::span<const Job> jobs);
  void choose_target(std::span<const Result> results);
  void choose_system(std::span<const Result> results);
  bool check_target(const Target& own, const std::string& name, bool is_guessed = false);
  void read_other(const Input& input, const InputFile& file, unsigned depth);
  void read_archive(const Input& input, const InputFile& file);
  void read_shared_library(const Input& input, const InputFile& file);
  void read_text_stub(const Input& input, const InputFile& file, unsigned depth);
  void read_raw_file(const std::string& path, uint64_t position);
  void read_included_libraries(size_t first_object);
  uint64_t next_position() { return uint64_t{++position_} << 32; }

  Objects& objects_;
  Libraries& libraries_;
  const Options& options_;
  Diagnostics& diagnostics_;
  const Target* target_ = nullptr;
  const System* system_ = nullptr;
  std::string target_reason_;
  uint32_t position_ = 0;
  bool has_failed_ = false;
  bool has_runtime_ = false;
  std::vector<FileIdentity> archives_read_;
  std::vector<FileIdentity> archives_taken_whole_;
};

}  // namespace wick::ld
