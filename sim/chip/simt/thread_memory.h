#pragma once

// What the threads of one SIMT function do to memory. They stride through it element by element, which would
// shred the interval maps of the rest of the chip. So each page that they touch gets a flat record, where
// races between threads are found, and the rest of the chip hears of whole runs when the function ends.

#include <array>
#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "chip/core.h"
#include "chip/mapping.h"

namespace opvet::sim {

inline constexpr std::uint32_t kWarpThreads = 32;

class ThreadMemory {
 public:
  // Time goes up whenever a barrier or a warp call lets threads go on.
  struct Turn {
    std::uint32_t thread = 0;
    std::uint32_t time = 1;
    std::uint32_t last_barrier = 1;
    std::uint32_t last_warp_call = 1;  // Of this thread's warp.
  };
  static constexpr std::uint32_t kLastTime = (1 << 26) - 1;

  explicit ThreadMemory(Machine& machine);

  void begin(Core& core);
  void begin_turn(const Turn& turn) { turn_ = turn; }
  // Checks an access that the running thread is about to make, at `place` in the kernel's code.
  void access(std::int64_t address, std::int64_t size, Access access, const void* place);
  void update(const char* name, std::int64_t address, std::int64_t size, bool replaces);
  void fence() { has_fence_ = true; }
  void end_turn() {
    if (store_) finish_store();
    if (undefined_load_) report_undefined_load(Kind::warning);
    repeats_ = 0;
  }
  // Tells the core's pipes, and the other cores, what the function did, as `call`.
  void end(const Call& call);

 private:
  static constexpr std::int64_t kPageBytes = 256;

  // Who last made some kind of access. Time 0 is nobody.
  struct Stamp {
    enum Spread : std::uint8_t { one_thread, one_warp, many_warps };
    std::uint64_t time : 26;
    std::uint64_t thread : 11;
    std::uint64_t spread : 2;
    std::uint64_t is_atomic : 1;
    std::uint64_t place : 24;  // From the start of the kernel's image.
  };
  struct Cell {
    // Loads and atomics, which do not clash: a compare-and-swap loop starts with a plain load.
    Stamp shared;
    Stamp write;
  };

  struct Region;
  struct Page {
    std::vector<Cell> cells;
    int cell_shift;  // A cell is as large as the smallest access to the page.
    std::uint8_t* undefined;
    Region* region;
    Range bytes;
    std::array<std::uint8_t, kPageBytes> before;
    std::array<std::uint8_t, kPageBytes> own_undefined;  // Global memory has no flat mask of its own.
  };

  // UB, or one buffer of global memory.
  struct Region {
    std::uint8_t* data = nullptr;
    GlobalMemory::Buffer* buffer = nullptr;  // Null for UB.
    std::int32_t id = kNoBuffer;
    std::unique_ptr<Mapping> table;  // Of pages.

    Page** pages() const { return reinterpret_cast<Page**>(table->start()); }
  };

  // A load of undefined bytes is no fault if the thread only stores them again.
  struct UndefinedLoad {
    Call call;
    std::string where;
    std::vector<std::uint8_t> data;
    std::vector<std::uint8_t> undefined;
  };
  // A store that cannot be judged until its value is there.
  struct Store {
    Call call;
    Region* region;
    Range bytes;
    std::vector<std::uint8_t> before;
    std::optional<Stamp> rival;
    Access rival_access = Access::write;
  };

  Region* locate(const char* name, std::int64_t address, std::int64_t size, Access access);
  void require_in_ub(const char* name, Range bytes, Access access);
  Page& page_at(Region& region, std::int64_t offset, int cell_shift);
  void touch(const char* name, Region& region, Range bytes, Access access, std::uint64_t place);
  bool is_unordered(Stamp other) const;
  void share(Stamp& stamp, Stamp mine) const;
  void clash(const char* name, Region& region, Range bytes, Access access, Stamp rival, Access rival_access);
  void report_race(const Call& call, const Region& region, Range bytes, Access access, Stamp rival,
                   Access rival_access);
  Store& watch_store(Region& region, Range bytes);
  void finish_store();
  void note_undefined_load(Region& region, Range bytes);
  void report_undefined_load(Kind kind);
  std::uint8_t& undefined_at(Region& region, std::int64_t offset);
  std::string describe_place(const Region& region, Range bytes) const;
  void publish(Access access);
  void publish_run(Region& region, Range bytes, Access access);

  Machine& machine_;
  Core* core_ = nullptr;
  Range core_stack_;
  Turn turn_;
  Region ub_;
  std::vector<Region> global_;
  std::vector<Range> ub_buffers_;  // Those that the function is known to be allowed in.
  std::deque<Page> pages_;         // Kept from one function to the next.
  std::vector<Page*> touched_;
  std::optional<Store> store_;
  std::optional<UndefinedLoad> undefined_load_;
  bool has_fence_ = false;
  std::int64_t last_address_ = 0;
  std::int64_t repeats_ = 0;
};

}  // namespace opvet::sim
