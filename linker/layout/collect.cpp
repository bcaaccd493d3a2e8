#include "linker/layout/collect.h"

#include <fnmatch.h>

#include <algorithm>
#include <atomic>
#include <map>
#include <utility>

#include "common/text.h"
#include "linker/sites.h"
#include "linker/symbols/undefined.h"
#include "linker/workers.h"

namespace wick::ld {
namespace {

constexpr size_t kSectionsPerThread = 4096;
// The search is broad, and goes in rounds, so that no one start leaves a single thread with all the work.
constexpr size_t kStartsPerJob = 128;
constexpr size_t kSectionsPerJob = 512;

struct Node {
  bool operator<(const Node& other) const {
    return std::pair(object, section) < std::pair(other.object, other.section);
  }

  ObjectId object = {};
  uint32_t section = 0;  // 0 for no node
};

Node node_of(const Global& global) {
  if (!global.is_in_object() || global.symbol.st_shndx >= elf::kFirstSpecial) return {};
  return {global.object, global.symbol.st_shndx};
}

// Sections, and the relocations that lead from one to another.
class Graph {
 public:
  explicit Graph(const Modules& modules) : modules_(modules) {
    nodes_.reserve(modules.symbols.globals().size());
    for (const Global& global : modules.symbols.globals()) nodes_.add(node_of(global));
  }

  // Calls visit(to, offset). What unwinds a function, such as its handlers, counts as used by its first byte.
  template <class Visit>
  void for_each_edge(Node from, const Visit& visit) const {
    const Object& object = modules_.objects[from.object];
    const std::span<const GlobalId> bindings = modules_.symbols.bindings(from.object);
    const uint32_t first_global = object.file.first_global();
    const auto follow = [&](uint32_t symbol, uint64_t offset) {
      if (symbol >= object.file.symbols().size()) return;  // the scan reports it
      const Node to = symbol >= first_global ? nodes_[bindings[symbol - first_global]]
                                             : Node{from.object, object.file.symbols()[symbol].st_shndx};
      if (to.section != 0 && to.section < elf::kFirstSpecial) visit(to, offset);
    };
    const InputSection& section = object.sections[from.section];
    if (!section.is_kept || !section.is_loaded() || section.kind == InputSection::Kind::frames) return;
    const Relocations relocations = section.relocations;
    for (uint32_t i = 0; i < relocations.size(); ++i) follow(relocations[i].symbol, relocations[i].offset);
    for (uint32_t i = section.last_frame; i != kNoFrame; i = object.frames[i].previous) {
      const Frame& frame = object.frames[i];
      const Frame& common = object.frames[frame.common];
      const Relocations own = object.sections[frame.section].relocations;
      for (uint32_t j = frame.first_relocation + 1; j < frame.end_relocation; ++j) follow(own[j].symbol, 0);
      for (uint32_t j = common.first_relocation; j < common.end_relocation; ++j) follow(own[j].symbol, 0);
    }
  }

 private:
  const Modules& modules_;
  IdVector<GlobalId, Node> nodes_;
};

// Why a section stays though nothing refers to it; empty if it does not.
std::string_view reason_to_keep(const InputSection& section, const Symbols& symbols) {
  if (section.is_root) return "the script keeps it";
  if ((section.flags & SHF_GNU_RETAIN) != 0) return "it is marked to be retained";
  if (section.type == SHT_NOTE) return "it is a note";
  const std::string_view stem = section.name.substr(0, section.name.find('.', 1));
  if (stem == ".text") return {};
  if (is_among(stem, " .ctors .dtors .fini .fini_array .init .init_array .preinit_array "))
    return "it runs as the program starts or ends";
  if (section.name.starts_with('.')) return {};
  for (const std::string_view prefix : {"__start_", "__stop_"}) {
    if (symbols.find(fmt::format("{}{}", prefix, section.name)) != GlobalId::none)
      return "the program asks for its bounds";
  }
  return {};
}

// Calls keep(node, reason) for the sections of an object that are roots.
template <class Keep>
void for_each_kept_section(const Modules& modules, ObjectId id, const Keep& keep) {
  const std::vector<InputSection>& sections = modules.objects[id].sections;
  for (uint32_t i = 1; i < sections.size(); ++i) {
    if (!sections[i].is_kept || !sections[i].is_loaded()) continue;
    const std::string_view reason = reason_to_keep(sections[i], modules.symbols);
    if (!reason.empty()) keep(Node{id, i}, reason);
  }
}

class Marks {
 public:
  explicit Marks(const Objects& objects) {
    size_t count = 0;
    for (const Object& object : objects) starts_.add(std::exchange(count, count + object.sections.size()));
    marks_ = std::vector<std::atomic<bool>>(count);
  }

  size_t size() const { return marks_.size(); }
  bool has(Node node) const {
    return marks_[starts_[node.object] + node.section].load(std::memory_order_relaxed);
  }
  // Two threads may both find a node new, and then merely repeat each other's work.
  bool add(Node node) {
    if (has(node)) return false;
    marks_[starts_[node.object] + node.section].store(true, std::memory_order_relaxed);
    return true;
  }

 private:
  IdVector<ObjectId, size_t> starts_;
  std::vector<std::atomic<bool>> marks_;
};

void mark_from(std::vector<Node> waiting, const Graph& graph, Marks& marks, const Workers& workers) {
  while (!waiting.empty()) {
    std::vector<std::vector<Node>> queues((waiting.size() - 1) / kStartsPerJob + 1);
    for (size_t i = 0; i < waiting.size(); ++i) queues[i / kStartsPerJob].push_back(waiting[i]);
    workers.run(queues.size(), [&](size_t i, unsigned) {
      std::vector<Node> queue = std::move(queues[i]);
      size_t next = 0;
      for (; next < std::min(queue.size(), kSectionsPerJob); ++next) {
        graph.for_each_edge(queue[next], [&](Node to, uint64_t) {
          if (marks.add(to)) queue.push_back(to);
        });
      }
      queues[i].assign(queue.begin() + static_cast<ptrdiff_t>(next), queue.end());
    });
    waiting.clear();
    for (const std::vector<Node>& queue : queues) waiting.insert(waiting.end(), queue.begin(), queue.end());
  }
}

// How the search first came to a section.
struct Arrival {
  Node from;
  uint64_t offset = 0;
  std::string reason;  // for a root
};

std::map<Node, Arrival> find_arrivals(const Modules& modules, std::span<const Root> roots,
                                      const Options& options) {
  const Graph graph(modules);
  std::map<Node, Arrival> arrivals;
  std::vector<Node> waiting;
  size_t next = 0;
  const auto arrive = [&](Node node, const Arrival& arrival) {
    if (node.section != 0 && arrivals.try_emplace(node, arrival).second) waiting.push_back(node);
  };
  const auto search = [&] {
    for (; next < waiting.size(); ++next) {
      const Node from = waiting[next];
      graph.for_each_edge(from, [&](Node to, uint64_t offset) { arrive(to, {from, offset}); });
    }
  };
  const auto keep = [&](Node node, std::string_view reason) {
    const Object& object = modules.objects[node.object];
    arrive(node, {.reason = fmt::format("{} of {} stays because {}", object.sections[node.section].name,
                                        object.name(), reason)});
  };

  for (const Root& root : roots) {
    const Global& global = modules.symbols[root.global];
    arrive(node_of(global), {.reason = fmt::format("'{}' {}", demangle(global.name()), root.reason)});
  }
  search();
  for (const Object& object : modules.objects)
    for_each_kept_section(modules, modules.objects.id_of(object), keep);
  search();
  // Objects come in the order of their loading, so what drew a member in is searched before it.
  for (const Object& object : modules.objects) {
    if (options.collects_sections) break;
    const std::string reason = object.taken_for.empty()
                                   ? "the object is an input, and --gc-sections is off"
                                   : fmt::format("the member was taken for '{}', and --gc-sections is off",
                                                 demangle(object.taken_for));
    for (uint32_t i = 1; i < object.sections.size(); ++i) {
      if (object.sections[i].is_kept) keep({modules.objects.id_of(object), i}, reason);
    }
    search();
  }
  return arrivals;
}

std::string describe_chain(const Modules& modules, const std::map<Node, Arrival>& arrivals, Node node,
                           Sites& sites) {
  std::string text;
  for (const Arrival* arrival = &arrivals.at(node);; arrival = &arrivals.at(arrival->from)) {
    if (arrival->from.section == 0) return text + fmt::format("  {}\n", arrival->reason);
    const Sites::Site site =
        sites.of_use(modules.objects[arrival->from.object], arrival->from.section, arrival->offset);
    text +=
        fmt::format("  its section is used by {}{}\n", site.text,
                    site.place.line == 0 ? "" : fmt::format(" at {}:{}", site.place.file, site.place.line));
  }
}

}  // namespace

std::string collect_sections(Modules& modules, std::span<const Root> roots, const Options& options) {
  Objects& objects = modules.objects;
  const Graph graph(modules);
  Marks marks(objects);
  const Workers workers(options.threads, marks.size() / kSectionsPerThread);
  std::vector<std::vector<Node>> kept(objects.size());
  workers.run(objects.size(), [&](size_t i, unsigned) {
    for_each_kept_section(modules, static_cast<ObjectId>(i),
                          [&](Node node, auto) { kept[i].push_back(node); });
  });
  std::vector<Node> waiting;
  const auto start_at = [&](Node node) {
    if (node.section != 0 && marks.add(node)) waiting.push_back(node);
  };
  for (const Root& root : roots) start_at(node_of(modules.symbols[root.global]));
  for (const std::vector<Node>& nodes : kept) std::ranges::for_each(nodes, start_at);
  while (!waiting.empty()) {
    mark_from(std::exchange(waiting, {}), graph, marks, workers);
    for (const Object& object : objects) {
      for (const uint32_t i : object.dependent_sections) {
        if (marks.has({objects.id_of(object), object.file.sections()[i].sh_link}))
          start_at({objects.id_of(object), i});
      }
    }
  }

  std::vector<std::string> lists(objects.size());
  workers.run(objects.size(), [&](size_t index, unsigned) {
    const auto id = static_cast<ObjectId>(index);
    for (uint32_t i = 1; i < objects[id].sections.size(); ++i) {
      InputSection& section = objects[id].sections[i];
      if (!section.is_kept || marks.has({id, i}) || !section.is_loaded() || section.name == ".eh_frame")
        continue;
      section.is_kept = false;
      if (options.lists_collected_sections && section.size != 0)
        lists[index] +=
            fmt::format("removing unused section '{}' in '{}'\n", section.name, objects[id].name());
    }
  });
  std::string list;
  for (const std::string& part : lists) list += part;
  return list;
}

std::string explain_symbols(const Modules& modules, std::span<const Root> roots, const Options& options) {
  const std::map<Node, Arrival> arrivals = find_arrivals(modules, roots, options);
  Sites sites;
  std::string text;
  const auto explain = [&](std::string_view name, ObjectId id, const elf::Symbol& symbol) {
    const Object& object = modules.objects[id];
    const Node node = {id, symbol.st_shndx};
    text += fmt::format("'{}' ({}) ", demangle(name), sites.of_definition(object, symbol).text);
    if (symbol.st_shndx >= elf::kFirstSpecial) {
      text += "takes no room\n";
    } else if (!object.sections[node.section].is_kept || !arrivals.contains(node)) {
      text += "is not in the image: nothing that is kept refers to it\n";
    } else {
      text += "is in the image:\n" + describe_chain(modules, arrivals, node, sites);
    }
  };
  for (const std::string& pattern : options.explained_symbols) {
    const size_t before = text.size();
    for (const Global& global : modules.symbols.globals()) {
      if (!global.is_defined() || global.is_alias) continue;
      const std::string name(global.name());
      if (name != pattern && fnmatch(pattern.c_str(), name.c_str(), 0) != 0) continue;
      if (global.is_in_object()) {
        explain(name, global.object, global.symbol);
      } else {
        text += fmt::format("'{}' is not in the image: it comes from {}\n", demangle(name),
                            modules.libraries[global.library()].name());
      }
    }
    if (text.size() != before) continue;
    if (const std::optional<SymbolRef> local = find_local(modules.objects, pattern)) {
      explain(pattern, local->object, modules.objects[local->object].file.symbols()[local->symbol]);
    } else {
      text += fmt::format("'{}' is not in the image: no object that was linked defines it\n", pattern);
    }
  }
  return text;
}

}  // namespace wick::ld
