#include "targets/capi/program/wire.h"

#include <nlohmann/json.hpp>

namespace opvet::capi {
namespace {

using nlohmann::json;

// Each record is an array of its fields, in the one order that `fields` gives for both directions.
auto fields(Argument& a) {
  return std::tie(a.kind, a.type, a.place, a.bytes, a.name, a.index, a.offset, a.members, a.size, a.position,
                  a.by_value, a.advance);
}
auto fields(Step& s) {
  return std::tie(s.kind, s.symbol, s.arguments, s.type, s.result, s.result_element, s.rounds, s.check,
                  s.deferred, s.under_test, s.repeated);
}
auto fields(Library& l) { return std::tie(l.candidates, l.global, l.optional); }
auto fields(Session& s) {
  return std::tie(s.runtime, s.device_index, s.libraries, s.setup, s.success, s.reads_error_hook,
                  s.error_text_symbol);
}
auto fields(Buffer& b) { return std::tie(b.tensor, b.place, b.label, b.may_hold_anything); }
auto fields(Program& p) {
  return std::tie(p.buffers, p.steps, p.other_fill, p.warmup, p.repeats, p.cold_cache);
}
auto fields(Failure& f) { return std::tie(f.symbol, f.status, f.from_hook, f.text); }
auto fields(Finding& f) { return std::tie(f.kind, f.message); }
auto fields(Report& r) {
  return std::tie(r.missing_symbol, r.failure, r.findings, r.faulted, r.library, r.allocated, r.integers,
                  r.microseconds, r.news);
}

struct Writer {
  TensorWriter tensor;

  json operator()(const Tensor& value) const { return tensor(value); }
  template <class Item>
  json operator()(const std::optional<Item>& value) const {
    return value ? (*this)(*value) : json();
  }
  template <class Item>
  json operator()(const std::vector<Item>& items) const {
    json array = json::array();
    for (const Item& item : items) array.push_back((*this)(item));
    return array;
  }
  template <class Item>
  json operator()(const std::map<std::string, Item>& items) const {
    json object = json::object();
    for (const auto& [key, item] : items) object[key] = (*this)(item);
    return object;
  }
  template <class Item>
  json operator()(const Item& value) const {
    if constexpr (std::is_enum_v<Item>) {
      return static_cast<int>(value);
    } else if constexpr (std::is_arithmetic_v<Item> || std::is_same_v<Item, std::string>) {
      return value;
    } else {
      json array = json::array();
      std::apply([&](const auto&... field) { (array.push_back((*this)(field)), ...); },
                 fields(const_cast<Item&>(value)));
      return array;
    }
  }
};

struct Reader {
  TensorReader tensor;

  void operator()(const json& from, Tensor& value) const { value = tensor(from); }
  template <class Item>
  void operator()(const json& from, std::optional<Item>& value) const {
    if (!from.is_null()) (*this)(from, value.emplace());
  }
  template <class Item>
  void operator()(const json& from, std::vector<Item>& items) const {
    items.reserve(from.size());
    for (const json& item : from) (*this)(item, items.emplace_back());
  }
  template <class Item>
  void operator()(const json& from, std::map<std::string, Item>& items) const {
    for (auto item = from.begin(); item != from.end(); ++item) (*this)(*item, items[item.key()]);
  }
  template <class Item>
  void operator()(const json& from, Item& value) const {
    if constexpr (std::is_enum_v<Item>) {
      value = static_cast<Item>(from.get<int>());
    } else if constexpr (std::is_arithmetic_v<Item> || std::is_same_v<Item, std::string>) {
      from.get_to(value);
    } else {
      std::size_t index = 0;
      std::apply([&](auto&... field) { ((*this)(from.at(index++), field), ...); }, fields(value));
    }
  }
};

template <class Item>
Item read_as(const json& message, const TensorReader& read) {
  Item item;
  Reader{read}(message, item);
  return item;
}

}  // namespace

json session_message(const Session& session) { return Writer{}(session); }
Session read_session(const json& message) { return read_as<Session>(message, {}); }

json program_message(const Program& program, const TensorWriter& write) { return Writer{write}(program); }
Program read_program(const json& message, const TensorReader& read) {
  return read_as<Program>(message, read);
}

json report_message(const Report& report, const TensorWriter& write) { return Writer{write}(report); }
Report read_report(const json& message, const TensorReader& read) { return read_as<Report>(message, read); }

}  // namespace opvet::capi
