#include <fmt/args.h>
#include <fmt/printf.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstdarg>
#include <cstdio>
#include <span>

#include "chip/core.h"
#include "chip/lanes/numbers.h"
#include "opvet/chip_prints.h"
#include "opvet/chip_registers.h"

namespace opvet::sim {
namespace {

constexpr std::size_t kMostPrintedBytes = 1 << 20;

bool is_full() {
  return running_core != nullptr && running_core->machine.printed.size() >= kMostPrintedBytes;
}

// Each line is marked with its core. A line may be made of several prints.
void append_text(std::string_view text) {
  if (is_full()) return;
  if (running_core == nullptr) return fmt::print("{}", text);
  Machine& machine = running_core->machine;
  std::string& printed = machine.printed;
  const std::int64_t core = running_core->reporter.core();
  if (std::exchange(machine.printing_core, core) != core && !printed.empty() && printed.back() != '\n')
    printed += '\n';
  for (const char letter : text.substr(0, kMostPrintedBytes)) {
    if (printed.empty() || printed.back() == '\n') printed += machine.findings.core_name(core) + ": ";
    printed += letter;
  }
  if (is_full()) printed += "\nWhat was printed after the first MiB is left out.\n";
}

// `values` are those of the excerpt that lie inside their memory.
void print_values(const Values& values, const Excerpt& excerpt, std::string_view place) {
  const Type type = values.element().type;
  const bool is_number = !is_packed(type) && !is_complex(type) && type != Type::other;
  std::string text = fmt::format("DumpTensor {} at {}: {} of {} in {}\n", excerpt.tag,
                                 source_line(current_site()).text, excerpt.count, name(type), place);
  for (std::int64_t lane = 0; lane < values.count() && text.size() < kMostPrintedBytes; ++lane) {
    if (lane != 0) text += excerpt.line_length != 0 && lane % excerpt.line_length == 0 ? '\n' : ' ';
    if (values.is_undefined(lane)) {
      text += '?';
    } else if (!is_number) {
      const std::uint8_t* bytes = values.at(lane).data;
      text += fmt::format("{:02x}", fmt::join(bytes, bytes + values.element().bytes, ""));
    } else if (is_float(type)) {
      text += fmt::format("{:.9g}", values.get<double>(lane));
    } else {
      text += is_signed_integer(type) ? std::to_string(values.get<std::int64_t>(lane))
                                      : std::to_string(values.get<std::uint64_t>(lane));
    }
  }
  append_text(text + (values.count() < excerpt.count ? " (the rest is out of bounds)\n" : "\n"));
}

std::int64_t count_inside(std::int64_t start, std::int64_t size, Element element, const Excerpt& excerpt) {
  const auto most = static_cast<std::int64_t>(std::min<std::size_t>(excerpt.count, kMostPrintedBytes));
  return start < 0 ? 0 : std::clamp<std::int64_t>((size - start) / element.bytes, 0, most);
}

}  // namespace

bool is_on_core() { return running_core != nullptr; }

void print(const char* format, const Printable* arguments, unsigned count) {
  if (is_full()) return;
  fmt::dynamic_format_arg_store<fmt::printf_context> store;
  for (const Printable& argument : std::span(arguments, count)) {
    const void* pointer = const_cast<const void*>(argument.pointer);
    switch (argument.form) {
      case Printable::Form::whole: store.push_back(static_cast<std::int64_t>(argument.bits)); break;
      case Printable::Form::natural: store.push_back(argument.bits); break;
      case Printable::Form::real: store.push_back(argument.real); break;
      case Printable::Form::address: store.push_back(pointer); break;
      case Printable::Form::text:
        store.push_back(pointer == nullptr ? "(null)" : static_cast<const char*>(pointer));
        break;
    }
  }
  try {
    append_text(fmt::vsprintf(fmt::string_view(format), fmt::printf_args(store)));
  } catch (const fmt::format_error&) {
    append_text(fmt::format("(the arguments do not fit this format) {}", format));
  }
}

void print(const Local& tensor, const Excerpt& excerpt) {
  if (is_full() || !running_core->has(tensor.space)) return;
  const LocalMemory& local = running_core->memory(tensor.space);
  const std::int64_t start =
      tensor.buffer == kNoBuffer ? -1 : tensor.address + std::int64_t{excerpt.first} * tensor.element.bytes;
  const std::int64_t count = count_inside(start, local.size(), tensor.element, excerpt);
  print_values({tensor.element, count, local.storage() + (count == 0 ? 0 : start)}, excerpt,
               name(tensor.space));
}

void print(const Global& tensor, const Excerpt& excerpt) {
  if (is_full()) return;
  const GlobalMemory::Buffer* buffer = running_core->machine.memory.find(tensor.buffer);
  if (buffer == nullptr || !buffer->has_memory)
    return print_values({tensor.element, 0}, excerpt, "no tensor");
  const auto start =
      static_cast<std::int64_t>(tensor.address - reinterpret_cast<std::uint64_t>(buffer->data)) +
      std::int64_t{excerpt.first} * tensor.element.bytes;
  const Values values(tensor.element, count_inside(start, buffer->size, tensor.element, excerpt));
  if (values.count() != 0) GlobalPort::load(*buffer, {start, start + values.size()}, values.bytes());
  print_values(values, excerpt, buffer->label);
}

void print(Register& from, Element element, const Excerpt& excerpt) {
  if (is_full()) return;
  print_values({element, count_inside(0, kRegisterBytes, element, excerpt), {from.data, from.undefined}},
               excerpt, "a register");
}

// In a kernel that includes <cstdio>, a call with no arguments goes to the C library's printf.
extern "C" [[gnu::visibility("default")]] int __wrap_printf(const char* format, ...) {
  std::array<char, 4096> text = {};
  va_list arguments;
  va_start(arguments, format);
  const int length = running_core == nullptr ? std::vprintf(format, arguments)
                                             : std::vsnprintf(text.data(), text.size(), format, arguments);
  va_end(arguments);
  if (running_core != nullptr) append_text(text.data());
  return length;
}

}  // namespace opvet::sim
