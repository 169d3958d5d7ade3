// The C library is not instrumented, so its calls that most often give an input or take a result are checked
// here.

#include <unistd.h>

#include <cstdio>
#include <cstring>
#include <istream>
#include <ostream>

#include "chip/host_code.h"
#include "opvet/chip_prints.h"
#include "opvet/secure_c.h"
#include "runtime/host_memory.h"
#include "runtime/runtime.h"

namespace {

void check(const void* start, std::size_t bytes, bool writes = false) {
  using namespace opvet::sim;
  if (!is_on_core() && host_watch.access != nullptr) host_watch.access(addresses_of(start, bytes), writes);
}

void note_written(const void* start, std::int64_t bytes) {
  if (bytes > 0) opvet::sim::note_host_fill(opvet::sim::addresses_of(start, bytes));
}

}  // namespace

extern "C" {

ssize_t __wrap_write(int file, const void* start, std::size_t bytes) {
  check(start, bytes);
  return write(file, start, bytes);
}

std::size_t __wrap_fwrite(const void* start, std::size_t size, std::size_t count, std::FILE* file) {
  check(start, size * count);
  return std::fwrite(start, size, count, file);
}

int __wrap_memcmp(const void* left, const void* right, std::size_t bytes) {
  check(left, bytes);
  check(right, bytes);
  return std::memcmp(left, right, bytes);
}

ssize_t __wrap_read(int file, void* start, std::size_t bytes) {
  check(start, bytes, /*writes=*/true);
  const ssize_t done = read(file, start, bytes);
  note_written(start, done);
  return done;
}

ssize_t __wrap_pread(int file, void* start, std::size_t bytes, off_t offset) {
  check(start, bytes, /*writes=*/true);
  const ssize_t done = pread(file, start, bytes, offset);
  note_written(start, done);
  return done;
}

std::size_t __wrap_fread(void* start, std::size_t size, std::size_t count, std::FILE* file) {
  check(start, size * count, /*writes=*/true);
  const std::size_t done = std::fread(start, size, count, file);
  note_written(start, static_cast<std::int64_t>(size * done));
  return done;
}

errno_t __wrap_memmove_s(void* to, std::size_t room, const void* from, std::size_t bytes) {
  if (to != nullptr && from != nullptr && bytes <= room) {
    check(from, bytes);
    check(to, bytes, /*writes=*/true);
    opvet::sim::note_host_copy(opvet::sim::addresses_of(to, bytes), reinterpret_cast<std::int64_t>(from));
  }
  return memmove_s(to, room, from, bytes);
}
[[gnu::alias("__wrap_memmove_s")]] errno_t __wrap_memcpy_s(void* to, std::size_t room, const void* from,
                                                           std::size_t bytes);

errno_t __wrap_memset_s(void* to, std::size_t room, int value, std::size_t bytes) {
  if (to != nullptr) {
    check(to, std::min(room, bytes), /*writes=*/true);
    note_written(to, static_cast<std::int64_t>(std::min(room, bytes)));
  }
  return memset_s(to, room, value, bytes);
}

}  // extern "C"

std::ostream& checked_write(std::ostream& stream, const char* start,
                            std::streamsize bytes) asm("__wrap__ZNSo5writeEPKcl");
std::ostream& checked_write(std::ostream& stream, const char* start, std::streamsize bytes) {
  check(start, bytes);
  return stream.write(start, bytes);
}

std::istream& checked_read(std::istream& stream, char* start,
                           std::streamsize bytes) asm("__wrap__ZNSi4readEPcl");
std::istream& checked_read(std::istream& stream, char* start, std::streamsize bytes) {
  check(start, bytes, /*writes=*/true);
  note_written(start, stream.read(start, bytes).gcount());
  return stream;
}

std::streamsize checked_read_some(std::istream& stream, char* start,
                                  std::streamsize bytes) asm("__wrap__ZNSi8readsomeEPcl");
std::streamsize checked_read_some(std::istream& stream, char* start, std::streamsize bytes) {
  check(start, bytes, /*writes=*/true);
  const std::streamsize done = stream.readsome(start, bytes);
  note_written(start, done);
  return done;
}

std::streamsize checked_get(std::streambuf& buffer, char* start, std::streamsize bytes) asm(
    "__wrap__ZNSt15basic_streambufIcSt11char_traitsIcEE5sgetnEPcl");
std::streamsize checked_get(std::streambuf& buffer, char* start, std::streamsize bytes) {
  check(start, bytes, /*writes=*/true);
  const std::streamsize done = buffer.sgetn(start, bytes);
  note_written(start, done);
  return done;
}
