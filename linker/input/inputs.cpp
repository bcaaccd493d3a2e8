#include "linker/input/inputs.h"

#include <algorithm>
#include <deque>
#include <utility>

#include "common/error.h"
#include "linker/input/raw_file.h"
#include "linker/input/search.h"
#include "linker/machine/machine.h"
#include "linker/runtime/bundled.h"
#include "linker/script/script.h"
#include "linker/workers.h"

namespace wick::ld {
namespace {

// Starting a thread costs about as much as opening a few files.
constexpr size_t kFilesPerThread = 16;

// An input's number fills the high half of a position. Each input has many numbers to itself, for the files
// that a text stub names.
constexpr uint32_t kPositionsPerInput = 256;

constexpr unsigned kDeepestStub = 8;

bool is_shared_object(ByteView bytes) {
  return elf::is_elf(bytes) && bytes.size() >= sizeof(Elf32_Ehdr) &&
         load<Elf32_Ehdr>(bytes.data()).e_type == ET_DYN;
}

// Anything else that is not ELF is more likely a source file that was named by mistake.
bool is_text_stub(const InputFile& file) {
  const std::string_view text = text_of(file.bytes());
  if (elf::is_elf(file.bytes()) || text.find('\0') != std::string_view::npos) return false;
  const std::string_view name = file.name();
  return name.ends_with(".so") || name.ends_with(".a") || name.ends_with(".ld") || name.ends_with(".lds") ||
         std::ranges::any_of(
             std::array{"GROUP(", "GROUP (", "INPUT(", "INPUT ("},
             [&](std::string_view start) { return text.find(start) != std::string_view::npos; });
}

// Adds a file to a list. Returns false if it was there.
bool is_new(const InputFile& file, std::vector<FileIdentity>& seen) {
  if (file.identity() == FileIdentity{}) return true;
  if (std::ranges::count(seen, file.identity()) != 0) return false;
  seen.push_back(file.identity());
  return true;
}

// Runs `work`, and gives the text of its error, if any. A mistake on the command line ends the link at once.
template <class Work>
std::optional<std::string> attempt(const Work& work) {
  try {
    work();
    return std::nullopt;
  } catch (const UsageError&) {
    throw;
  } catch (const Error& error) {
    return error.what();
  }
}

}  // namespace

std::vector<InputReader::Result> InputReader::run(std::span<const Job> jobs) const {
  std::vector<Result> results(jobs.size());
  Workers(options_.threads, jobs.size() / kFilesPerThread).run(jobs.size(), [&](size_t i, unsigned) {
    const Job& job = jobs[i];
    const std::optional<std::string> error = attempt([&] {
      if (!job.open) return;
      InputFile file = job.open();
      if (!job.is_member && (!elf::is_elf(file.bytes()) || is_shared_object(file.bytes()))) {
        results[i] = std::move(file);
        return;
      }
      Object& object =
          results[i].emplace<Object>(read_object(std::move(file), options_.strip == Options::Strip::nothing));
      // Distributions strip the compiler's .comment from their libraries.
      if (job.is_member && !object.frames.empty()) object.is_compiled = true;
      object.origin = job.origin;
      object.position = job.position;
      object.taken_for = job.taken_for;
    });
    if (error) results[i] = *error;
  });
  return results;
}

// An object whose class was a guess is the likelier to be wrong, so another sets the target.
void InputReader::choose_target(std::span<const Result> results) {
  if (target_ == nullptr && options_.target != nullptr) {
    target_ = options_.target;
    target_reason_ = fmt::format("'-m {}' asks", target_->emulation);
  }
  for (const bool may_be_guessed : {false, true}) {
    for (size_t i = 0; target_ == nullptr && i < results.size(); ++i) {
      const Object* object = std::get_if<Object>(&results[i]);
      if (object != nullptr && (may_be_guessed || !object->note.class_is_guessed))
        check_target(object->file.target(), object->name());
    }
  }
}

void InputReader::choose_system(std::span<const Result> results) {
  if (system_ != nullptr || target_ == nullptr) return;
  std::vector<const elf::File*> files;
  std::deque<elf::File> libraries;
  // A damaged file is reported when it is read in earnest.
  attempt([&] {
    for (const Result& result : results) {
      if (const auto* object = std::get_if<Object>(&result)) files.push_back(&object->file);
      if (const auto* file = std::get_if<InputFile>(&result);
          file != nullptr && is_shared_object(file->bytes()))
        files.push_back(&libraries.emplace_back(*file));
    }
    system_ = &machine_of(*target_).choose_system(files, options_);
  });
}

const System& InputReader::system() const {
  return system_ != nullptr ? *system_
                            : machine_of(target_ != nullptr ? *target_ : kX86_64).choose_system({}, options_);
}

bool InputReader::check_target(const Target& own, const std::string& name, bool is_guessed) {
  if (target_ == nullptr) {
    target_ = &own;
    target_reason_ = fmt::format("'{}' is", name);
  }
  if (&own == target_) return true;
  Diagnostic& error = diagnostics_.error({name}, "this object is for {}, but {} for {}", own.name,
                                         target_reason_, target_->name);
  if (is_guessed && target_ != &kArm) {
    error.help("its source does not say how wide it is, so wick-as chose {}; assemble it with '-f {}'",
               own.format, target_->format);
  } else if (&own == &kArm || target_ == &kArm) {
    error.help("a program runs on one kind of processor; leave out the files for the other");
  } else {
    error.help("assemble every source for one machine, with '-f {}' or with '-f {}'", target_->format,
               own.format);
  }
  return false;
}

void InputReader::accept(Result& result) {
  Object* object = std::get_if<Object>(&result);
  if (object == nullptr) {
    diagnostics_.error({}, "{}", std::get<std::string>(result));
  } else if (check_target(object->file.target(), object->name(), object->note.class_is_guessed)) {
    for (size_t i = 0; object->origin == Object::Origin::bundled && i < object->names.size(); ++i) {
      const HashedName own(object->names[i].text(), true);
      if (libraries_.first_offer(own) != nullptr) object->names[i] = own;
    }
    objects_.add(std::move(*object));
  }
}

void InputReader::read_objects(std::span<const Job> jobs) {
  const size_t count = objects_.size() + jobs.size();
  for (Result& result : run(jobs)) accept(result);
  if (objects_.size() < count) has_failed_ = true;
}

void InputReader::read_archive(const Input& input, const InputFile& file) {
  if (const Target* own = target_of(file, options_); own != nullptr && !check_target(*own, file.name()))
    return;
  Archive archive(file);
  const uint64_t position = next_position();
  if (!input.mode.whole_archive) {
    if (is_new(file, archives_read_)) libraries_.add({std::move(archive), position});
    return;
  }
  if (!is_new(file, archives_taken_whole_)) return;
  std::vector<Job> jobs;
  for (const Archive::Member& member : archive.members()) {
    jobs.push_back({[&, member] { return archive.open(member, options_.open_file); },
                    position + member.header_offset, Object::Origin::named, true});
  }
  read_objects(jobs);
}

void InputReader::read_shared_library(const Input& input, const InputFile& file) {
  if (input.mode.static_only)
    throw Error("'{}' is a shared library, and -static or -Bstatic rules those out", file.name());
  const std::string& path = file.name();
  SharedLibrary shared(elf::File(file), input.is_library ? path.substr(path.rfind('/') + 1) : path);
  if (!check_target(shared.file().target(), path)) return;
  for (Library& library : libraries_.all()) {
    if (library.shared() == nullptr || library.shared()->soname() != shared.soname()) continue;
    library.is_needed = library.is_needed || !input.mode.as_needed;
    return;
  }
  libraries_.add({std::move(shared), next_position(), !input.mode.as_needed});
}

// glibc installs libc.so as a few lines of linker script that name the real files.
void InputReader::read_text_stub(const Input& input, const InputFile& file, unsigned depth) {
  if (depth == kDeepestStub) throw Error("'{}' names itself, or leads through too many others", file.name());
  const script::Script stub = script::parse_script({&file, 1});
  if (stub.is_more_than_stub())
    throw Error("'{}' is a linker script that does more than name libraries; give it with -T", file.name());
  Options options = options_;
  for (const script::Word& folder : stub.search_folders) options.library_folders.emplace_back(folder.text);
  for (const auto& [name, as_needed] : stub.inputs) {
    Input named = {std::string(name.text), false, input.mode};
    named.mode.as_needed = named.mode.as_needed || as_needed;
    read_other(named, find_stub_input(named, file.name(), system(), options), depth + 1);
  }
}

void InputReader::read_other(const Input& input, const InputFile& file, unsigned depth) {
  if (elf::is_archive(file.bytes())) {
    read_archive(input, file);
  } else if (is_shared_object(file.bytes())) {
    read_shared_library(input, file);
  } else if (is_text_stub(file)) {
    read_text_stub(input, file, depth);
  } else {
    const Job job = {[&] { return file; }, next_position(), Object::Origin::named, true};
    read_objects({&job, 1});
  }
}

void InputReader::read(std::vector<Input> inputs) {
  const size_t first_object = objects_.size();
  const uint32_t start = position_;
  const auto position_of = [&](size_t i) { return start + (i + 1) * kPositionsPerInput; };
  std::vector<Job> jobs(inputs.size());
  for (size_t i = 0; i < inputs.size(); ++i) {
    const Input& input = inputs[i];
    if (input.is_library || input.mode.is_raw) continue;
    jobs[i] = {[&] { return input.contents ? *input.contents : options_.open_file(input.name); },
               position_of(i) << 32};
  }
  std::vector<Result> results = run(jobs);
  choose_target(results);
  choose_system(results);

  objects_.reserve(objects_.size() + inputs.size());
  for (size_t i = 0; i < inputs.size(); ++i) {
    position_ = position_of(i);
    if (inputs[i].mode.is_raw) continue;
    const std::optional<std::string> error = attempt([&] {
      if (inputs[i].is_library) {
        read_other(inputs[i], find_library(inputs[i], system(), options_), 0);
      } else if (const InputFile* file = std::get_if<InputFile>(&results[i])) {
        read_other(inputs[i], *file, 0);
      } else {
        accept(results[i]);
      }
    });
    if (error) diagnostics_.error({}, "{}", *error);
  }
  // These come last, since any other input may be the one that shows the target.
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (inputs[i].mode.is_raw) read_raw_file(inputs[i].name, position_of(i) << 32);
  }
  read_included_libraries(first_object);
  libraries_.index_new(options_.open_file, options_.threads);
}

void InputReader::read_raw_file(const std::string& path, uint64_t position) {
  if (target_ == nullptr) check_target(kX86_64, path);
  objects_[objects_.add(wrap_raw_file(options_.open_file(path), *target_))].position = position;
}

// One that is not found does no harm unless a name is missing, and that error speaks of it.
void InputReader::read_included_libraries(size_t first_object) {
  for (size_t i = first_object; i < objects_.size(); ++i) {
    const Object& object = objects_[static_cast<ObjectId>(i)];
    if (object.note.libraries.empty()) continue;
    const std::string path = object.name();
    for (const std::string& written : std::vector(object.note.libraries)) {
      if (const std::optional<InputFile> file = find_included_library(written, path, *target_, options_)) {
        read_other({file->name()}, *file, 0);
      } else if (!is_windows_library(written)) {
        objects_[static_cast<ObjectId>(i)].missing_libraries.push_back(written);
      }
    }
  }
}

void InputReader::read_members(std::span<const Offer* const> offers) {
  std::vector<Job> jobs;
  for (const Offer* offer : offers) {
    const Library& library = libraries_[offer->library];
    const auto open = [this, offer, &library] {
      return library.open_member(offer->item, options_.open_file);
    };
    jobs.push_back({open, library.position + offer->item,
                    library.is_bundled() ? Object::Origin::bundled : Object::Origin::member, true,
                    offer->name.text()});
  }
  const size_t first_object = objects_.size();
  read_objects(jobs);
  read_included_libraries(first_object);
  libraries_.index_new(options_.open_file, options_.threads);
}

void InputReader::read_bundled_runtime() {
  if (std::exchange(has_runtime_, true)) return;
  read_bundled(bundled_members(*target_));
}

void InputReader::read_bundled(EmbeddedFiles members) {
  libraries_.add({members, next_position()});
  libraries_.index_new(options_.open_file, options_.threads);
}

}  // namespace wick::ld
