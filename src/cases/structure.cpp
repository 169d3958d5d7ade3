#include "cases/structure.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"

namespace opvet {
namespace {

// In the order of their enums.
const std::vector<std::string> kStructureWords = split(
    "indices distinct distinct_in_rows sorted positions lengths offsets counts mask causal padding "
    "probabilities log_probabilities equal_halves equal_pairs",
    ' ');
const std::vector<std::string> kEdgeWords =
    split("none empty ends repeats ignored late window scattered runs", ' ');
const std::vector<std::string> kStructureKeys = split("is of edge sentinel kept masked from_end like", ' ');

std::size_t place_among(const std::string& word, const std::vector<std::string>& words) {
  const auto found = std::ranges::find(words, to_lower(trim(word)));
  if (found == words.end())
    throw Error("unknown word '{}'{}", excerpt(word), suggestion(excerpt(word), words));
  return found - words.begin();
}

std::size_t counted_from_zero(const Value& number) {
  if (number.as_int64() < 0) throw Error("slots and axes count from 0, so {} is none", number.brief());
  return number.as_int64();
}

Structure::Factor factor_from(const Value& factor) {
  if (factor.kind() == Value::Kind::text) return {.attribute = factor.as_text()};
  if (!factor.is_sequence() || factor.items().size() != 2)
    throw Error("expected (slot, axis) or an attribute's name, found {}", factor.brief());
  return {counted_from_zero(factor.items()[0]), counted_from_zero(factor.items()[1])};
}

std::vector<Structure::Factor> extent_from(const Value& of) {
  if (of.is_none()) return {};
  if (!of.is_sequence() || of.items().empty() || of.items()[0].is_number()) return {factor_from(of)};
  std::vector<Structure::Factor> factors(of.items().size());
  std::ranges::transform(of.items(), factors.begin(), factor_from);
  return factors;
}

Value factor_value(const Structure::Factor& factor) {
  if (!factor.attribute.empty()) return Value::text(factor.attribute);
  return Value::sequence(Value::Kind::tuple, {Value::integer(factor.slot), Value::integer(factor.axis)});
}

}  // namespace

Structure structure_from(const Value& entry) {
  const bool is_dict = entry.kind() == Value::Kind::dict;
  const std::string& kind = (is_dict ? entry.at("is") : entry).as_text();
  Structure structure{.kind = static_cast<Structure::Kind>(place_among(kind, kStructureWords))};
  if (!is_dict) return structure;
  for (const auto& field : entry.as_fields()) place_among(field.first, kStructureKeys);
  structure.extent = extent_from(entry.get("of"));
  if (const Value* edge = entry.find("edge"))
    structure.edge = static_cast<Structure::Edge>(place_among(edge->as_text(), kEdgeWords));
  if (const Value* sentinel = entry.find("sentinel")) structure.sentinel = sentinel->as_int64();
  if (const Value* kept = entry.find("kept"))
    structure.kept = kept->is_none() ? std::nullopt : std::optional(static_cast<double>(kept->as_number()));
  if (const Value* masked = entry.find("masked")) structure.masked = static_cast<double>(masked->as_number());
  if (const Value* from_end = entry.find("from_end")) structure.from_end = from_end->as_integer() != 0;
  if (const Value* like = entry.find("like")) structure.like = counted_from_zero(*like);
  return structure;
}

Value structure_value(const Structure& structure) {
  Value entry = Value::dict();
  entry.set("is", Value::text(kStructureWords.at(static_cast<std::size_t>(structure.kind))));
  std::vector<Value> factors(structure.extent.size());
  std::ranges::transform(structure.extent, factors.begin(), factor_value);
  if (!factors.empty())
    entry.set("of", factors.size() == 1 ? factors[0] : Value::sequence(Value::Kind::list, factors));
  if (structure.edge != Structure::Edge::none)
    entry.set("edge", Value::text(kEdgeWords.at(static_cast<std::size_t>(structure.edge))));
  if (structure.sentinel) entry.set("sentinel", Value::integer(*structure.sentinel));
  if (structure.kept != 1) entry.set("kept", structure.kept ? Value::real(*structure.kept) : Value());
  if (structure.masked != 0) entry.set("masked", Value::real(structure.masked));
  if (structure.from_end) entry.set("from_end", Value::boolean(true));
  if (structure.like) entry.set("like", Value::integer(*structure.like));
  return entry.keys().size() == 1 ? entry.at("is") : entry;
}

std::string structure_text(const Structure& structure) {
  const std::string& kind = kStructureWords.at(static_cast<std::size_t>(structure.kind));
  if (structure.edge == Structure::Edge::none) return kind;
  const bool ignores = structure.edge == Structure::Edge::ignored && structure.sentinel;
  return fmt::format("{}, edge {}{}", kind, kEdgeWords.at(static_cast<std::size_t>(structure.edge)),
                     ignores ? fmt::format(" with {}", *structure.sentinel) : "");
}

}  // namespace opvet
