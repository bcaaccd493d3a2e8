// Between the linker's records and plan.h.
#include "linker/script/script_planner.h"

#include <algorithm>

#include "common/size.h"
#include "linker/layout/layout.h"
#include "linker/script/outline.h"

namespace wick::ld::script {
namespace {

using Place = std::pair<ObjectId, uint32_t>;

template <class Visit>
void for_each_assignment(const Script& script, Visit visit) {
  for (const Statement& statement : script.statements) {
    if (const auto* assignment = std::get_if<Assignment>(&statement)) visit(*assignment);
    const auto* output = std::get_if<OutputSection>(&statement);
    for (size_t i = 0; output != nullptr && i < output->commands.size(); ++i) {
      if (const auto* assignment = std::get_if<Assignment>(&output->commands[i])) visit(*assignment);
    }
  }
}

void check_reach(std::string_view flag, const std::optional<Area>& area, const Target& target) {
  const uint64_t last = UINT64_MAX >> (64 - 8 * target.address_size);
  if (!area || area->size == 0 || (area->address <= last && area->size - 1 <= last - area->address)) return;
  throw Error("{} has {} at {:#x}, which goes beyond the {} bits of an address", flag,
              format_size(area->size), area->address, 8 * target.address_size);
}

class ScriptPlanner final : public Planner {
 public:
  ScriptPlanner(Script script, AddressFlags flags) : script_(std::move(script)), flags_(std::move(flags)) {}

  std::vector<Planner::Definition> definitions() const override {
    std::vector<Planner::Definition> all;
    for_each_assignment(script_, [&](const Assignment& assignment) {
      if (!assignment.moves_dot())
        all.push_back({std::string(assignment.symbol.text), assignment.is_provided, assignment.is_hidden});
    });
    return all;
  }

  std::vector<std::string> uses() const override {
    std::vector<std::string> names;
    for (const Word& word : script_.wanted_symbols) names.emplace_back(word.text);
    for (const Expression& expression : script_.expressions) {
      if (expression.kind == Expression::Kind::symbol && expression.word.text != ".")
        names.emplace_back(expression.word.text);
    }
    return names;
  }

  void select(Objects& objects) override {
    const Rules rules(script_);
    // Strings are merged into one pool, so only those that go where the pool goes.
    const OutputSection* home_of_pool = rules.find("", ".rodata.str1.1").output;
    for (Object& object : objects) {
      for (uint32_t i = 0; i < object.sections.size(); ++i) {
        InputSection& section = object.sections[i];
        const bool is_reservation =
            section.name == ".stack" && !section.is_kept && object.stack_reservation != 0;
        if (!section.is_kept && !is_reservation) continue;
        const Rules::Match match = rules.find(object.name(), section.name);
        section.is_root |= match.is_kept();
        if (match && match.output->is_discarded()) section.is_kept = false;
        if (match && is_reservation && !match.output->is_discarded()) make_storage(object, i);
        if (section.kind == InputSection::Kind::mergeable && section.is_loaded() &&
            (match.output != home_of_pool || rules.find("", section.name).output != home_of_pool)) {
          section.kind = InputSection::Kind::plain;
        }
      }
    }
  }

  ld::Plan arrange(const Modules& modules, const Options& options, Diagnostics& diagnostics) override try {
    check_reach("--rom", flags_.rom, *modules.target);
    check_reach("--ram", flags_.ram, *modules.target);
    for (const Library& library : modules.libraries.all()) {
      if (library.shared() != nullptr && library.is_needed)
        throw Error("with a script or fixed addresses the image must be static, and it needs '{}'",
                    library.name());
    }
    const Pieces pieces = gather_pieces(modules.objects);
    const Surroundings around = {
        .find_definition = [&](std::string_view name) { return find_definition(modules, options, name); },
        .is_used = [&](std::string_view name) { return modules.symbols[modules.symbols.find(name)].is_used; },
        .section_addresses = flags_.section_addresses,
        .address_size = modules.target->address_size,
        .page_size = page_size_of(*modules.target, options)};
    const Plan plan = make_plan(script_, pieces, around);
    if (flags_.rom) warn_if_not_copied(plan, around, diagnostics);
    ld::Plan result;
    for (const Plan::Section& section : plan.sections) result.sections.push_back(convert(section, pieces));
    for (const auto& [name, value] : plan.symbols) result.values.emplace(name, value);
    return result;
  } catch (const ScriptError& error) {
    diagnostics.add(error.diagnostic());
    return {};
  }

 private:
  // With no loader to make a stack, a `.stack` that a script places takes its room in the image.
  static void make_storage(Object& object, uint32_t index) {
    InputSection& section = object.sections[index];
    section.is_kept = section.is_root = true;
    section.type = SHT_NOBITS;
    section.flags = SHF_ALLOC | SHF_WRITE;
    section.alignment =
        std::bit_floor(std::clamp<uint64_t>(object.file.sections()[index].sh_addralign, 1, 1 << 30));
    object.stack_reservation -= section.size;
  }

  Pieces gather_pieces(const Objects& objects) {
    Pieces pieces;
    places_ = {};
    for (const ObjectId id : in_image_order(objects)) {
      const Object& object = objects[id];
      for (uint32_t i = 0; i < object.sections.size(); ++i) {
        const InputSection& section = object.sections[i];
        if (!section.is_kept || section.kind == InputSection::Kind::merged) continue;
        ld::OutputSection alone;  // tells the type and rights that it has in an image
        alone.append(objects, id, i);
        places_.add({id, i});
        by_place_[{id, i}] = pieces.add(
            {object.name(), section.name, alone.type, alone.flags, section.size, section.alignment});
      }
    }
    return pieces;
  }

  std::optional<script::Definition> find_definition(const Modules& modules, const Options& options,
                                                    std::string_view name) const {
    const auto alias = std::ranges::find(options.aliases, name, &Options::Alias::name);
    if (alias == options.aliases.end()) return find_in_objects(modules, name);
    std::optional<script::Definition> base =
        alias->base.empty() ? script::Definition() : find_in_objects(modules, alias->base);
    if (base) base->value += alias->offset;
    return base;
  }

  std::optional<script::Definition> find_in_objects(const Modules& modules, std::string_view name) const {
    const auto locate = [&](ObjectId object, const elf::Symbol& symbol) -> std::optional<script::Definition> {
      if (symbol.st_shndx == elf::kAbsolute) return script::Definition{std::nullopt, symbol.st_value};
      const auto piece = by_place_.find({object, symbol.st_shndx});
      return piece != by_place_.end() ? std::optional(script::Definition{piece->second, symbol.st_value})
                                      : std::nullopt;
    };
    const GlobalId id = modules.symbols.find(name);
    const Global& global = modules.symbols[id];
    if (!global.is_mark) return global.is_in_object() ? locate(global.object, global.symbol) : std::nullopt;
    // An assignment has taken the name, but the script may still ask what an object made of it.
    for (const Object& object : modules.objects) {
      const std::span<const GlobalId> bindings = modules.symbols.bindings(modules.objects.id_of(object));
      const auto found = object.is_synthetic() ? bindings.end() : std::ranges::find(bindings, id);
      if (found == bindings.end()) continue;
      const elf::Symbol symbol =
          object.file.symbols()[object.file.first_global() + (found - bindings.begin())];
      if (symbol.st_shndx != SHN_UNDEF) return locate(modules.objects.id_of(object), symbol);
    }
    return std::nullopt;
  }

  static void warn_if_not_copied(const Plan& plan, const Surroundings& around, Diagnostics& diagnostics) {
    uint64_t size = 0;
    for (const Plan::Section& section : plan.sections) {
      if (section.is_stored() && section.address != section.load_address) size += section.size;
    }
    if (size == 0 || around.is_used("__data_load") || around.is_used("_sidata")) return;
    diagnostics
        .warning({}, "{} of data are stored in ROM, and nothing uses '__data_load' to copy them",
                 format_size(size))
        .help("at the start, copy __data_size bytes from __data_load to __data_start");
  }

  ld::OutputSection convert(const Plan::Section& section, const Pieces& pieces) const {
    ld::OutputSection output = {std::string(section.name), section.type, section.flags, section.alignment,
                                section.size};
    // A section that the script puts at a set address need not be aligned as its inputs are.
    while (section.address % output.alignment != 0) output.alignment /= 2;
    output.address = section.is_allocated() ? section.address : 0;
    output.load_address = section.is_allocated() ? section.load_address : 0;
    output.segment = section.segment;
    output.segment_rights = flags_.is_all_writable ? PF_R | PF_W | PF_X : section.segment_rights;
    for (const auto& [id, offset] : section.pieces)
      output.pieces.push_back({places_[id].first, places_[id].second, offset, pieces[id].size});
    for (const Plan::Patch& patch : section.patches) {
      if (!section.is_stored()) break;
      Bytes bytes = patch.pattern;
      bytes.resize(patch.size);
      fill_with_copies(bytes, patch.pattern.size());
      output.literals.push_back({patch.offset, std::move(bytes)});
    }
    return output;
  }

  Script script_;
  AddressFlags flags_;
  IdVector<PieceId, Place> places_;
  std::map<Place, PieceId> by_place_;
};

}  // namespace

std::shared_ptr<Planner> make_planner(Script script, const AddressFlags& flags) {
  return std::make_shared<ScriptPlanner>(std::move(script), flags);
}

}  // namespace wick::ld::script
