// Loads and stores at any address. The device moves only whole blocks, and keeps the part of a block that two
// accesses share in a register of its own.

#include <algorithm>
#include <utility>

#include "chip/registers/function.h"
#include "chip/registers/masks.h"
#include "chip/registers/origins.h"

namespace opvet::sim {
namespace {

std::int64_t block_start(std::int64_t address) { return address & -kBlock; }
Bytes held_bytes(Straddler& straddler) { return {straddler.data, straddler.undefined}; }

void write_held(Window window, Straddler& straddler) {
  if (straddler.held == 0) return;
  window.move_to(straddler.address, straddler.buffer, straddler.owner);
  window.write(0, held_bytes(straddler), straddler.held);
  straddler.held = 0;
}

// Writes up to the last block boundary, and holds the rest back.
void append(const Window& window, Straddler& straddler, Bytes from, std::int64_t size) {
  const std::int64_t start = window.address();
  if (straddler.held != 0 && straddler.address + straddler.held != start) abandon_unaligned_store(straddler);
  const std::int64_t whole = std::max<std::int64_t>(block_start(start + size) - start, 0);
  if (whole != 0) {
    write_held(window, straddler);
    window.write(0, from, whole);
  }
  if (straddler.held == 0) {
    straddler.address = start + whole;
    straddler.buffer = window.buffer();
  }
  (held_bytes(straddler) + straddler.held).copy_from(from + whole, size - whole);
  straddler.held += static_cast<std::int32_t>(size - whole);
  straddler.stored_by = window.reporter().call();
  straddler.owner = window.owner();
}

std::int64_t cleared_offset(Core& core) {
  if (!core.vector.store_offset) {
    core.reporter.report(Kind::uninitialized, "{} uses the AR register, which no ClearSpr has cleared");
  }
  return core.vector.store_offset.value_or(0);
}

}  // namespace

void prepare_unaligned_load(const char* name, Straddler& straddler, Address from) {
  const Window window(name, from);
  if (straddler.held != 0) abandon_unaligned_store(straddler);
  straddler.address = block_start(window.address());
}

void load_unaligned(const char* name, Straddler* straddler, Address from, std::int64_t advance,
                    const Vector& to) {
  const Window window(name, from, to.registers);
  const Dense loaded(to.element, size_of(to));
  const Origins origins = window.load(loaded.bytes(), loaded.size(), to.element.bytes);
  const std::int64_t start = window.address();
  if (straddler != nullptr && start % kBlock != 0 && straddler->address != block_start(start)) {
    window.reporter().report(
        Kind::warning,
        "{} starts inside a block that no LoadUnAlignPre has fetched, so its first {} bytes are undefined",
        kBlock - start % kBlock);
    loaded.bytes().make_undefined(kBlock - (start - block_start(start)));
  }
  if (straddler != nullptr) straddler->address = block_start(start + advance);
  write_register(to, loaded.bytes(), origins);
}

void store_unaligned(const char* name, Straddler* straddler, Address to, std::int64_t bytes,
                     const Vector& from) {
  const Window window(name, to, from.registers);
  window.reporter().require("a count of", bytes / from.element.bytes, 0, size_of(from) / from.element.bytes);
  if (bytes == 0) return;
  const Dense source(from);
  consume(from, static_cast<int>(bytes / from.parts));
  straddler != nullptr ? append(window, *straddler, source.bytes(), bytes)
                       : window.write(0, source.bytes(), bytes);
}

void store_mask_unaligned(const char* name, Straddler& straddler, Address to, int bytes,
                          const Predicate& from) {
  const Window window(name, to);
  Predicate kept = thinned(from, kMaskBytes / bytes);
  window.require_aligned(bytes);
  append(window, straddler, bytes_of(kept), bytes);
}

void store_squeezed(const char* name, Straddler& straddler, Address to, bool advances, const Vector& from) {
  Window window(name, to, from.registers);
  VectorState& state = running_core->vector;
  if (!state.squeezed_bytes)
    window.reporter().stop(Kind::status, "{} without a count must follow a Squeeze with STORE_REG");
  const std::int64_t bytes = *std::exchange(state.squeezed_bytes, std::nullopt);
  const std::int64_t offset = cleared_offset(*running_core);
  window.move_to(window.address() + offset, window.buffer(), from.registers);
  consume(from, static_cast<int>(bytes));
  append(window, straddler, bytes_of(*from.registers), bytes);
  state.store_offset = advances ? offset + bytes : offset;
}

void finish_unaligned_store(const char* name, Straddler& straddler) {
  if (straddler.held != 0)
    write_held(Window(name, running_core->local.start() + straddler.address), straddler);
}

void abandon_unaligned_store(Straddler& straddler) {
  running_core->reporter.report_at(straddler.stored_by, Kind::warning,
                                   "{} holds back its last {} bytes, and no StoreUnAlignPost stores them",
                                   straddler.held);
  straddler.held = 0;
}

void clear_store_offset() { running_core->vector.store_offset = 0; }

std::int64_t store_offset(const Call& call) { return cleared_offset(enter(call)); }

}  // namespace opvet::sim
