#include "targets/capi/binding/filling.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>

#include "base/error.h"
#include "base/text.h"
#include "tensor/convert.h"

namespace opvet::capi {
namespace {

constexpr std::array<std::string_view, 3> kMethods = {"index", "random", "value"};
constexpr std::array<std::string_view, 9> kPatterns = {"norm",  "upper",   "lower",   "diag",   "banded",
                                                       "alter", "extreme", "illcond", "special"};
constexpr double kConditionNumber = 1e6;

// A word cannot hold a sign, so N stands for minus and P for plus.
double number_in(std::string piece, const std::string& word) {
  if (piece != "nan" && piece != "inf") {
    const std::size_t exponent = piece.find("en");
    if (exponent != std::string::npos) piece[exponent + 1] = '-';
    if (piece[0] == 'n' || piece[0] == 'p') piece[0] = piece[0] == 'n' ? '-' : '+';
  }
  char* end = nullptr;
  const double number = std::strtod(piece.c_str(), &end);
  if (*end != '\0')
    throw Error("'{}' is not null, a number or a fill word such as RANDOM_2, VALUE_0 or INDEX", word);
  return number;
}

}  // namespace

Filling::Filling(const Value& cell) {
  if (cell.kind() == Value::Kind::text) {
    parse(cell.as_text());
    return;
  }
  method_ = Method::listed;
  listed_ = cell.is_sequence() ? cell.items() : std::vector<Value>{cell};
}

void Filling::parse(const std::string& word) {
  std::vector<std::string> pieces = split(to_lower(word) == "zeros" ? "value" : to_lower(word), '_');
  std::ranges::reverse(pieces);
  const auto take = [&](const auto& names) {
    const auto* found = pieces.empty() ? names.end() : std::ranges::find(names, pieces.back());
    if (found == names.end()) return std::ptrdiff_t{0};
    pieces.pop_back();
    return found - names.begin();
  };
  const auto number = [&](double otherwise) {
    if (pieces.empty()) return otherwise;
    const double value = number_in(pieces.back(), word);
    pieces.pop_back();
    return value;
  };
  method_ = static_cast<Method>(take(kMethods));
  pattern_ = static_cast<Pattern>(take(kPatterns));
  if (pattern_ == Pattern::banded) {
    below_ = number(0);
    above_ = number(0);
  }
  first_ = number(method_ == Method::value ? 0 : 1);
  second_ = number(first_);
  if (!pieces.empty()) throw Error("the fill word '{}' has too many parts", word);
  if (method_ == Method::random && !(std::isfinite(first_ + second_) && -first_ <= second_))
    throw Error("'{}' gives no range", word);
}

void Filling::describe(TensorSpec& spec) const {
  if (method_ == Method::random)
    spec.data = {.kind = DataSpec::Kind::uniform, .stated = true, .low = -first_, .high = second_};
  spec.structural = spec.structural || method_ != Method::random || pattern_ != Pattern::plain;
}

double Filling::element(std::int64_t flat, double drawn, DType dtype) const {
  if (pattern_ == Pattern::alternating) return static_cast<double>(flat % 2 == 0 ? flat + 1 : -flat - 1);
  if (pattern_ == Pattern::extreme) {
    const DTypeInfo& type = info(dtype);
    const auto highest = static_cast<double>(type.highest);
    const double least_normal = std::ldexp(1, type.min_exponent);
    return std::array<double, 7>{
        1, 0, -1, highest, least_normal, -highest, std::ldexp(least_normal, 1 - type.precision)}[flat % 7];
  }
  if (pattern_ == Pattern::special && !is_integral(dtype))
    return std::array<double, 7>{NAN, -0.0, INFINITY, 0, -INFINITY, drawn, drawn}[flat % 7];
  if (method_ == Method::index) return first_ + static_cast<double>(first_ < 0 ? -flat : flat);
  return method_ == Method::value ? first_ : drawn;
}

double Filling::weight(std::int64_t row, std::int64_t column, std::int64_t columns) const {
  const auto offset = static_cast<double>(column - row);
  switch (pattern_) {
    case Pattern::upper: return offset >= 0 ? 1 : 0;
    case Pattern::lower: return offset <= 0 ? 1 : 0;
    case Pattern::diagonal:
    case Pattern::banded: return offset >= -below_ && offset <= above_ ? 1 : 0;
    case Pattern::ill_conditioned:
      return std::pow(kConditionNumber, -static_cast<double>(column) / static_cast<double>(columns));
    default: return 1;
  }
}

void Filling::apply(const Tensor& tensor, bool full_matrix) const {
  if (method_ == Method::random && pattern_ == Pattern::plain) return;
  const std::int64_t count = tensor.elements();
  if (method_ == Method::listed && listed_.size() != 1 && std::cmp_not_equal(listed_.size(), count)) {
    throw Error("{} values are given for {} elements", listed_.size(), count);
  }
  const int parts = is_complex(tensor.dtype) ? 2 : 1;
  const Tensor wide = cast(tensor, parts == 2 ? DType::complex128 : DType::float64);
  const std::int64_t columns = full_matrix ? tensor.shape.back() : 1;
  const std::int64_t rows = full_matrix ? tensor.shape[tensor.shape.size() - 2] : 1;
  for (std::int64_t flat = 0; flat < count; ++flat) {
    const double scale = full_matrix ? weight(flat / columns % rows, flat % columns, columns) : 1;
    for (int part = 0; part < parts; ++part) {
      double& value = wide.as<double>()[flat * parts + part];
      if (method_ == Method::listed) {
        const Value& given = listed_[flat % listed_.size()];
        value = part == 0 ? static_cast<double>(given.as_number()) : given.imaginary();
      } else {
        value = scale == 0 ? 0 : scale * element(flat * parts + part, value, real_part(tensor.dtype));
      }
    }
  }
  convert(wide, tensor);
}

}  // namespace opvet::capi
