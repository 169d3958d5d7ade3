#pragma once

// Where in a kernel's source a call was made.

#pragma GCC visibility push(default)
namespace opvet::sim {

// As a default argument, this is the caller's place in the kernel's source.
struct Site {
  explicit constexpr Site(const char* path = __builtin_FILE(), int number = __builtin_LINE())
      : file(path), line(number) {}
  const char* file;
  int line;
};

struct Call {
  const char* name;
  Site site;
};

}  // namespace opvet::sim
#pragma GCC visibility pop
