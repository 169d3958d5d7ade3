#include "targets/capi/caller/interpreter.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "host/serve.h"

namespace opvet::capi {
namespace {

// More than any last-level cache.
constexpr std::size_t kEvictionBytes = std::size_t{128} << 20;
constexpr std::int64_t kMostLentBytes = std::int64_t{1} << 36;

}  // namespace

Interpreter::Interpreter(const Session& session, Libraries& libraries, Device& device, Variables known)
    : session_(session), libraries_(libraries), device_(device), variables_(std::move(known)) {
  variables_["stream"] = Cell::of(device.stream());
}

void Interpreter::run(const Program& program) {
  fill_ = program.other_fill ? FillKind::other : FillKind::poison;
  const bool refills = std::ranges::count(program.steps, Step::Kind::refill, &Step::kind) > 0;
  for (const Buffer& buffer : program.buffers) mirrors_.emplace_back(device_, buffer, refills);
  std::size_t first_repeated = program.steps.size();
  std::size_t end_repeated = 0;
  for (std::size_t index = 0; index < program.steps.size(); ++index) {
    if (!program.steps[index].repeated) continue;
    first_repeated = std::min(first_repeated, index);
    end_repeated = index + 1;
  }
  for (std::size_t index = 0; index < program.steps.size() && !report_.failure; ++index) {
    const Step& step = program.steps[index];
    if (step.deferred) {
      deferred_.push_back(step);
    } else {
      execute(step);
    }
    if (program.repeats > 0 && index + 1 == end_repeated) time(program, first_repeated, end_repeated);
  }
}

void Interpreter::time(const Program& program, std::size_t first, std::size_t end) {
  const std::vector<std::byte> zeros(program.cold_cache ? kEvictionBytes : 0);
  const Device::Memory evictor = zeros.empty() ? nullptr : device_.allocate(zeros.size(), Device::Edge::end);
  timing_ = true;
  const std::size_t first_run_constants = constants_.size();
  for (int round = -program.warmup; round < program.repeats && !report_.failure; ++round) {
    device_.synchronize();
    // On a GPU each constant holds a whole granule of memory.
    constants_.resize(first_run_constants);
    if (evictor) device_.upload(evictor.get(), zeros.data(), zeros.size());
    elapsed_ = 0;
    for (std::size_t index = first; index < end && !report_.failure; ++index) {
      // The first run's memory is used again.
      const Step& step = program.steps[index];
      if (step.kind == Step::Kind::call && !step.deferred) call(step);
    }
    if (round >= 0) report_.microseconds.push_back(elapsed_);
  }
  timing_ = false;
}

void Interpreter::execute(const Step& step) {
  switch (step.kind) {
    case Step::Kind::call: call(step); break;
    case Step::Kind::workspace:
    case Step::Kind::allocate: lend(step); break;
    case Step::Kind::synchronize: device_.synchronize(); break;
    case Step::Kind::refill:
      device_.synchronize();
      for (const Mirror& mirror : mirrors_) mirror.refill();
      break;
    case Step::Kind::read_integers: {
      const auto* first = static_cast<const std::int64_t*>(evaluate(step.arguments.at(0), step).pointer());
      const std::int64_t count = first == nullptr ? 0 : evaluate(step.arguments.at(1), step).integer();
      report_.integers[step.result].assign(first, first + count);
      break;
    }
  }
}

void Interpreter::call(const Step& step) {
  if (step.rounds == 0) return;
  void* function = libraries_.find(step.symbol);
  std::vector<Cell> arguments;
  arguments.reserve(step.arguments.size());
  for (const Argument& argument : step.arguments) arguments.push_back(evaluate(argument, step));
  take_hook_report();
  const auto launch = [&] {
    for (std::int64_t round = 0; round < step.rounds && (round == 0 || !report_.failure); ++round) {
      for (std::size_t index = 0; round > 0 && index < arguments.size(); ++index) {
        if (step.arguments[index].advance != 0) arguments[index] = from_buffer(step.arguments[index], round);
      }
      keep_result(step, foreign_call(function, arguments, step.type), round);
    }
  };
  if (timing_ && step.under_test) {
    elapsed_ += device_.time(launch);
  } else {
    launch();
  }
}

void Interpreter::keep_result(const Step& step, const Cell& returned, std::int64_t round) {
  if (!step.result.empty()) variables_[step.result] = returned;
  if (step.result_element)
    std::memcpy(address_in(*step.result_element, round), returned.bytes.data(), size_of(returned.type));
  if (!report_.failure) check(step, returned);
}

std::byte* Interpreter::address_in(const Argument& argument, std::int64_t round) const {
  return mirrors_.at(argument.index).address() + argument.offset + round * argument.advance;
}

Cell Interpreter::from_buffer(const Argument& argument, std::int64_t round) const {
  if (argument.kind == Argument::Kind::buffer) return Cell::of(address_in(argument, round));
  Cell cell{.type = argument.type};
  std::memcpy(cell.bytes.data(), address_in(argument, round), size_of(cell.type));
  return cell;
}

void Interpreter::check(const Step& step, const Cell& returned) {
  std::optional<Failure> failure = take_hook_report();
  if (!session_.reads_error_hook) failure.reset();
  if (step.check == Step::Check::returned_null && returned.pointer() == nullptr) {
    failure = Failure{.text = "it returned NULL"};
  } else if (step.check == Step::Check::returned_status || step.check == Step::Check::status_variable) {
    const std::int64_t status =
        (step.check == Step::Check::returned_status ? returned : variables_["status"]).integer();
    if (status != session_.success) failure = Failure{.status = status};
  }
  if (!failure) return;
  if (step.deferred) {
    report_.findings.push_back({FindingKind::status, fmt::format("{} gave status {} during clean-up",
                                                                 step.symbol, failure->status)});
    return;
  }
  failure->symbol = step.symbol;
  if (!session_.error_text_symbol.empty()) {
    auto* explain = reinterpret_cast<const char* (*)()>(libraries_.find(session_.error_text_symbol));
    if (const char* text = explain == nullptr ? nullptr : explain()) failure->text = text;
  }
  report_.failure = std::move(failure);
}

void Interpreter::lend(const Step& step) {
  const DType type = step.type.value_or(DType::uint8);
  const std::int64_t count = evaluate(step.arguments.at(0), step).integer();
  if (count < 0 || count > kMostLentBytes / size_of(type)) {
    throw DeviceFault(FindingKind::shape,
                      fmt::format("the library asked for {} elements for {}", count, step.result));
  }
  variables_[step.result] = Cell{};
  if (count == 0 && step.kind == Step::Kind::workspace) return;
  // A workspace of bytes most often holds float32.
  const Fill fill = fill_pattern(type == DType::uint8 ? DType::float32 : type, fill_);
  loans_.push_back({step, Loan(device_, step, count * size_of(type), fill)});
  variables_[step.result] = Cell::of(loans_.back().loan.address());
}

Cell Interpreter::evaluate(const Argument& argument, const Step& step) {
  switch (argument.kind) {
    case Argument::Kind::literal: {
      Cell cell{.type = argument.type};
      std::memcpy(cell.bytes.data(), argument.bytes.data(), argument.bytes.size());
      return cell;
    }
    case Argument::Kind::variable: return variables_[argument.name].as(argument.type);
    case Argument::Kind::variable_address: return address_of(argument);
    case Argument::Kind::buffer:
    case Argument::Kind::element: return from_buffer(argument, 0);
    case Argument::Kind::data: return constant(argument.bytes, argument.place, step);
    case Argument::Kind::record: break;
  }
  std::vector<std::uint8_t> bytes(argument.size);
  std::vector<DType> fields;
  for (const Argument& member : argument.members) {
    const Cell value = evaluate(member, step);
    std::memcpy(&bytes.at(member.position), value.bytes.data(), size_of(value.type));
    if (argument.by_value) fields.push_back(value.type);
  }
  Cell record = constant(std::move(bytes), argument.place, step);
  record.fields = std::move(fields);
  return record;
}

Cell Interpreter::address_of(const Argument& argument) {
  Cell& cell = variables_[argument.name];
  if (argument.size > 0 && !cell.points_to_struct) {
    cell = Cell::of(structs_.emplace(argument.name, argument.size + kPage).first->second.data());
    cell.points_to_struct = true;
  }
  if (cell.points_to_struct) return cell;
  cell = cell.as(argument.type);
  return Cell::of(cell.bytes.data());
}

Cell Interpreter::constant(std::vector<std::uint8_t> bytes, Place place, const Step& step) {
  Constant& kept = constants_.emplace_back(Constant{.symbol = step.symbol, .bytes = std::move(bytes)});
  kept.cpu_copy = kept.bytes;
  kept.cpu_copy.reserve(1);  // An empty array still has an address.
  if (place == Place::host || device_.shares_cpu_memory()) return Cell::of(kept.cpu_copy.data());
  kept.device_copy =
      device_.lend({"a scalar or array that is given by pointer", kept.bytes.size(), 0, true, false});
  if (!kept.device_copy)
    kept.device_copy = device_.allocate((kept.bytes.size() / kPage + 1) * kPage, Device::Edge::start);
  device_.upload(kept.device_copy.get(), kept.cpu_copy.data(), kept.bytes.size());
  return Cell::of(kept.device_copy.get());
}

void Interpreter::check_memory() {
  for (Constant& kept : constants_) {
    if (kept.device_copy) device_.download(kept.cpu_copy.data(), kept.device_copy.get(), kept.bytes.size());
    if (kept.cpu_copy == kept.bytes) continue;
    report_.findings.push_back(
        {FindingKind::input_changed,
         fmt::format("{} changed a scalar or array that it got by pointer", kept.symbol)});
  }
  for (const auto& [name, bytes] : structs_) {
    if (std::count(bytes.end() - kPage, bytes.end(), 0) == kPage) continue;
    report_.findings.push_back({FindingKind::out_of_bounds,
                                fmt::format("{}: it was written past the {} bytes that `structs` gives it",
                                            name, bytes.size() - kPage)});
  }
  for (const auto& [step, loan] : loans_) {
    if (const std::optional<std::string> breach = loan.breach()) {
      report_.findings.push_back({FindingKind::out_of_bounds, fmt::format("{}: {}", step.result, *breach)});
    }
    if (step.kind != Step::Kind::allocate) continue;
    const DType type = step.type.value_or(DType::uint8);
    const Tensor content = allocate_result(type, {static_cast<std::int64_t>(loan.size() / size_of(type))});
    device_.download(content.data, loan.address(), loan.size());
    report_.allocated[step.result] = content;
  }
}

Report Interpreter::finish() {
  device_.synchronize();
  for (; !deferred_.empty(); deferred_.pop_back()) execute(deferred_.back());
  for (const Mirror& mirror : mirrors_) mirror.copy_back();
  check_memory();
  device_.add_news(report_);
  return std::move(report_);
}

}  // namespace opvet::capi
