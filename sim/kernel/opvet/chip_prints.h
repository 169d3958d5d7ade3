#pragma once

// What a kernel prints. Printing checks nothing and orders nothing, so it cannot change a verdict.

#include "chip.h"

#pragma GCC visibility push(default)
namespace opvet::sim {

struct Printable {
  enum class Form : std::uint8_t { whole, natural, real, text, address };
  Form form = Form::natural;
  std::uint64_t bits = 0;
  double real = 0;
  const volatile void* pointer = nullptr;
};

struct Excerpt {
  std::uint32_t tag = 0;
  std::uint32_t first = 0;
  std::uint32_t count = 0;
  std::uint32_t line_length = 0;  // 0: all on one line.
};

bool is_on_core();
int print_as_c(const char* format, ...) __asm__("__wrap_printf");
void print(const char* format, const Printable* arguments, unsigned count);
void print(const Local& tensor, const Excerpt& excerpt);
void print(const Global& tensor, const Excerpt& excerpt);
struct Register;
void print(Register& from, Element element, const Excerpt& excerpt);

}  // namespace opvet::sim
#pragma GCC visibility pop
