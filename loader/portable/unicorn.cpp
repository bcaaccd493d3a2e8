// Unicorn's own memory map does not suit a loader. A change to it takes time in proportion to all that is
// mapped, it aborts at a few thousand regions, a refused store may be half done, and every store at all takes
// a slow path that allocates. So Unicorn gets the whole address space as one region, and the rights are
// applied where QEMU, inside it, fills its TLB. The linker's --wrap routes that call here (see
// CMakeLists.txt), and the declarations below are those of QEMU 5's exec-all.h under the names that Unicorn
// gives them.
#include "loader/portable/unicorn.h"

#include <algorithm>

#include "common/error.h"

static_assert(UC_API_MAJOR == 2 && UC_API_MINOR == 0,
              "wick-run needs Unicorn 2.0, whose insides it relies on");

extern "C" {
void tlb_set_page_x86_64(void* cpu, uint64_t address, uint64_t physical, int rights, int mmu_mode,
                         uint64_t size);
void tlb_set_dirty_x86_64(void* cpu, uint64_t address);
void tlb_flush_x86_64(void* cpu);
void* __real_tb_gen_code_x86_64(void* cpu, uint64_t pc, uint64_t cs_base, uint32_t flags, int cflags);
[[noreturn]] void cpu_loop_exit_restore_x86_64(void* cpu, uintptr_t host_pc);
void* __real_page_collection_lock_x86_64(void* unicorn, uint64_t begin, uint64_t end);

decltype(__real_page_collection_lock_x86_64) __real_page_collection_lock_arm;
decltype(tlb_set_page_x86_64) tlb_set_page_arm;
decltype(tlb_set_dirty_x86_64) tlb_set_dirty_arm;
decltype(tlb_flush_x86_64) tlb_flush_arm;
decltype(cpu_loop_exit_restore_x86_64) cpu_loop_exit_restore_arm;
}

namespace wick::run {
namespace {

constexpr int kLoad = 0, kStore = 1, kFetch = 2;  // MMUAccessType; bit N of a page's rights allows type N
constexpr int kUserMode = 1;                      // MMU_USER_IDX

// The wrapped function has no argument that leads back to the instance.
thread_local Unicorn* running = nullptr;

}  // namespace

// Unicorn has a copy of QEMU for each CPU.
struct Unicorn::Insides {
  decltype(&tlb_set_page_arm) set_page;
  decltype(&tlb_set_dirty_arm) set_dirty;
  decltype(&tlb_flush_arm) flush;
  void (*exit_loop)(void* cpu, uintptr_t host_pc);

  static const Insides& of(uc_arch arch) {
    static constexpr Insides kX86 = {tlb_set_page_x86_64, tlb_set_dirty_x86_64, tlb_flush_x86_64,
                                     cpu_loop_exit_restore_x86_64};
    static constexpr Insides kArm = {tlb_set_page_arm, tlb_set_dirty_arm, tlb_flush_arm,
                                     cpu_loop_exit_restore_arm};
    return arch == UC_ARCH_ARM ? kArm : kX86;
  }
};

Unicorn::Unicorn(uc_arch arch, uc_mode mode, Memory& memory, Client& client)
    : insides_(Insides::of(arch)), memory_(memory), client_(client) {
  running = this;
  check(uc_open(arch, mode, &handle_));
  if (arch == UC_ARCH_ARM) {
    // Its pages would be 1 KiB. Version 2.0 gives twice the size that is asked for.
    check(uc_ctl_set_page_size(handle_, uint32_t{kPageSize / 2}));
    check(uc_ctl_get_page_size(handle_, &page_size_));
    check(uc_ctl_exits_enable(handle_));
  }
  check(uc_mem_map_ptr(handle_, 0, memory.limit(), UC_PROT_ALL, memory.base()));
  if (arch != UC_ARCH_ARM)
    check(uc_mem_map_ptr(handle_, system_address(), kPageSize, UC_PROT_ALL, system_page_));
  // Addresses beyond both regions never reach the TLB.
  const auto refuse = [](uc_engine*, uc_mem_type type, uint64_t address, int, int64_t, void* context) {
    if (type == UC_MEM_FETCH_UNMAPPED) return false;
    static_cast<Client*>(context)->on_refused_access(
        type == UC_MEM_WRITE_UNMAPPED ? Trap::Cause::write : Trap::Cause::read, address);
    return false;
  };
  hook(UC_HOOK_MEM_UNMAPPED, +refuse, &client);
}

Unicorn::~Unicorn() { uc_close(handle_); }

void Unicorn::check(uc_err status) {
  if (status != UC_ERR_OK) throw Error("cannot start the emulated CPU: {}", uc_strerror(status));
}

void Unicorn::watch(Range range) {
  const Range pages = {page_down(range.begin), page_up(range.end)};
  if (std::ranges::any_of(watched_,
                          [&](Range old) { return old.begin <= pages.begin && old.end >= pages.end; }))
    return;
  watched_.push_back(pages);
  if (cpu_ != nullptr) insides_.flush(cpu_);
}

bool Unicorn::is_watched(uint64_t address) const {
  return is_device(memory_.find(address)) ||
         std::ranges::any_of(watched_, [&](Range range) { return range.contains(address); });
}

// The TLB starts with 256 pages, and doubles only when it is flushed while it is nearly full.
void Unicorn::grow_tlb_if_busy() {
  constexpr uint64_t kMostMisses = 1 << 17;
  if (tlb_misses_ < misses_to_grow_ || misses_to_grow_ > kMostMisses) return;
  tlb_misses_ = 0;
  misses_to_grow_ *= 2;
  insides_.flush(cpu_);
}

bool Unicorn::fill_tlb(void* cpu, uint64_t address, int size, int access, int mmu_mode) {
  cpu_ = cpu;
  ++tlb_misses_;
  const uint64_t page = page_down(address);
  Access allowed;
  const Memory::Area* area = memory_.find(page);
  if (area != nullptr) allowed = is_device(area) ? Access{.read = true, .write = true} : area->access;
  if (page == system_address() && mmu_mode != kUserMode) allowed = {.read = true};

  const Trap::Cause cause = access == kStore ? Trap::Cause::write : Trap::Cause::read;
  const bool watched = (is_device(area) || !watched_.empty()) && is_watched(page);
  if (access == kFetch) {
    code_pages_.insert(page);
  } else if (!(access == kStore ? allowed.write : allowed.read)) {
    client_.on_refused_access(cause, address);
    stop();
    return false;
  } else if (watched && !client_.on_watched_access(cause, {address, address + size})) {
    return false;
  }
  if (access == kFetch && watched) allowed = {};
  const bool holds_code = code_pages_.contains(page);
  const int rights = int{allowed.read} << kLoad | int{allowed.write} << kStore | int{holds_code} << kFetch;
  // QEMU uses an entry for less than a page once, and then asks again.
  const uint64_t own_page = align_down(address, page_size_);
  insides_.set_page(cpu, own_page, std::min(own_page, system_address()), rights, mmu_mode,
                    watched && access != kFetch ? 1 : page_size_);
  // Only a store into code needs the slow path, which looks for translations to discard.
  if (allowed.write && !holds_code) insides_.set_dirty(cpu, own_page);
  return true;
}

void Unicorn::apply_memory_changes() {
  const std::vector<Range> changes = memory_.take_changes();
  if (changes.empty() || cpu_ == nullptr) return;
  bool code_changed = false;
  for (const Range range : changes) {
    for (auto page = code_pages_.lower_bound(range.begin); page != code_pages_.end() && *page < range.end;) {
      uc_ctl_remove_cache(handle_, *page, *page + kPageSize);
      page = code_pages_.erase(page);
      code_changed = true;
    }
  }
  insides_.flush(cpu_);
  if (code_changed) client_.on_code_changed();
}

void Unicorn::forget_translations() {
  running = this;
  for (const uint64_t page : code_pages_) uc_ctl_remove_cache(handle_, page, page + kPageSize);
}

void Unicorn::leave(uintptr_t host_pc) {
  stop();
  insides_.exit_loop(cpu_, host_pc);
  __builtin_unreachable();
}

uc_err Unicorn::run(uint64_t from) {
  running = this;
  apply_memory_changes();
  return uc_emu_start(handle_, from, 0, 0, 0);
}

std::unique_ptr<Engine> make_portable_engine(const CpuModel& model, Memory& memory) {
  return model.has_link() ? make_portable_arm_engine(memory) : make_portable_x86_engine(model, memory);
}

}  // namespace wick::run

extern "C" bool __wrap_arm_cpu_tlb_fill_arm(void* cpu, uint32_t address, int size, int access, int mmu_mode,
                                            bool /*probe*/, uintptr_t host_pc) {
  if (wick::run::running->fill_tlb(cpu, address, size, access, mmu_mode)) return true;
  wick::run::running->leave(host_pc);
}

extern "C" bool __wrap_x86_cpu_tlb_fill_x86_64(void* cpu, uint64_t address, int size, int access,
                                               int mmu_mode, bool /*probe*/, uintptr_t host_pc) {
  if (wick::run::running->fill_tlb(cpu, address, size, access, mmu_mode)) return true;
  cpu_loop_exit_restore_x86_64(cpu, host_pc);
}

// Translating certain invalid instructions, such as the bytes FF EB, aborts the process.
extern "C" void* __wrap_tb_gen_code_x86_64(void* cpu, uint64_t pc, uint64_t cs_base, uint32_t flags,
                                           int cflags) {
  constexpr int kCountMask = 0x7fff;  // CF_COUNT_MASK
  const std::optional<int> limit = wick::run::running->client().translation_limit(pc);
  if (limit == 0) {
    wick::run::running->stop();
    cpu_loop_exit_restore_x86_64(cpu, 0);
  }
  if (limit && (cflags & kCountMask) == 0) cflags |= *limit;
  return __real_tb_gen_code_x86_64(cpu, pc, cs_base, flags, cflags);
}

// For each store into a page with code, QEMU gathers locks for all the page's translations. Unicorn's locks
// do nothing, so one set serves again and again. QEMU frees it by itself when a block changes its own code.
namespace {
thread_local void* spare_locks = nullptr;
}

extern "C" void* __wrap_page_collection_lock_x86_64(void* unicorn, uint64_t begin, uint64_t end) {
  return spare_locks != nullptr ? std::exchange(spare_locks, nullptr)
                                : __real_page_collection_lock_x86_64(unicorn, begin, end);
}
extern "C" void __wrap_page_collection_unlock_x86_64(void* locks) { spare_locks = locks; }
extern "C" void* __wrap_page_collection_lock_arm(void* unicorn, uint64_t begin, uint64_t end) {
  return spare_locks != nullptr ? std::exchange(spare_locks, nullptr)
                                : __real_page_collection_lock_arm(unicorn, begin, end);
}
extern "C" void __wrap_page_collection_unlock_arm(void* locks) { spare_locks = locks; }

// Unicorn asks for huge pages for its translations. Clearing the first takes longer than a short program
// runs.
extern "C" int __wrap_qemu_madvise(void* /*address*/, size_t /*size*/, int /*advice*/) { return 0; }
