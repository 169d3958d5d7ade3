// What each lane-by-lane operation computes. Floats are worked in double and rounded once.

#include <algorithm>
#include <cmath>
#include <complex>
#include <functional>
#include <span>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>

#include "chip/lanes/numbers.h"

namespace opvet::sim {
namespace {

using Word = std::uint64_t;  // Wraps, as the device does.
using Complex = std::complex<double>;

// One chunk of lanes. The result replaces `a`.
template <typename Number>
struct Chunk {
  std::int64_t count;
  std::array<Number, kChunk> a, b, c;
};

template <typename Number>
using Loop = void (*)(Chunk<Number>&);

// The loop that applies a formula to a chunk, or null for nullptr.
template <typename Number, typename Formula>
constexpr Loop<Number> loop_of(Formula /*formula*/) {
  if constexpr (std::is_null_pointer_v<Formula>) {
    return nullptr;
  } else {
    return [](Chunk<Number>& chunk) {
      const std::int64_t count = chunk.count;
      for (std::int64_t lane = 0; lane < count; ++lane) {
        if constexpr (std::is_invocable_v<Formula, Number>) {
          chunk.a[lane] = Formula()(chunk.a[lane]);
        } else if constexpr (std::is_invocable_v<Formula, Number, Number>) {
          chunk.a[lane] = Formula()(chunk.a[lane], chunk.b[lane]);
        } else {
          chunk.a[lane] = Formula()(chunk.a[lane], chunk.b[lane], chunk.c[lane]);
        }
      }
    };
  }
}

constexpr unsigned bit(Type type) { return 1U << static_cast<unsigned>(type); }
constexpr unsigned kFloats = bit(Type::float16) | bit(Type::float32);
constexpr unsigned kSigned = kFloats | bit(Type::int16) | bit(Type::int32);
constexpr unsigned kShorts = bit(Type::int16) | bit(Type::uint16);
constexpr unsigned kIntegers = kShorts | bit(Type::int32) | bit(Type::uint32);

// An operation has no meaning for the kinds of number whose formula is null.
struct Row {
  template <typename OnReals, typename OnIntegers = std::nullptr_t, typename OnComplex = std::nullptr_t>
  constexpr Row(Operation named, int takes, unsigned listed, OnReals real, OnIntegers integer = nullptr,
                OnComplex complex = nullptr)
      : operation(named),
        sources(takes),
        types_on_910b(listed),
        on_reals(loop_of<double>(real)),
        on_signed(loop_of<std::int64_t>(integer)),
        on_unsigned(loop_of<Word>(integer)),
        on_complex(loop_of<Complex>(complex)) {}

  Operation operation;
  int sources;
  unsigned types_on_910b;
  Loop<double> on_reals;
  Loop<std::int64_t> on_signed;  // Also for the unsigned types that fit.
  Loop<Word> on_unsigned;
  Loop<Complex> on_complex;
};

constexpr auto kSame = [](auto a) { return a; };
constexpr auto kIsNegative = [](auto a) { return std::cmp_less(a, 0); };
constexpr auto kAbsolute = [](auto a) -> Word { return kIsNegative(a) ? -static_cast<Word>(a) : a; };
constexpr auto kRelu = [](auto a) { return a <= 0 ? 0 : a; };
constexpr auto kSum = [](auto a, auto b) -> decltype(a) { return static_cast<Word>(a) + b; };
constexpr auto kDifference = [](auto a, auto b) -> decltype(a) { return static_cast<Word>(a) - b; };
constexpr auto kProductSum = [](auto a, auto b, auto c) -> decltype(a) {
  return static_cast<Word>(a) * b + c;
};
constexpr auto kQuotient = [](auto a, auto b) -> Word {
  return b == 0 ? ~Word{0} : std::cmp_equal(b, -1) ? -static_cast<Word>(a) : a / b;
};
constexpr auto kShiftRight = [](auto a, Word amount) -> decltype(a) {
  return amount < 64 ? a >> amount : -kIsNegative(a);
};

// +0 is greater than -0 on the device.
double greater_of(double a, double b) {
  return a > b || std::isnan(a) || (a == b && std::signbit(b)) ? a : b;
}

using Op = Operation;
// clang-format off
constexpr Row kTable[] = {
    {Op::copy, 1, kIntegers | kFloats | bit(Type::bfloat16), kSame, kSame, kSame},
    {Op::add, 2, kSigned, std::plus(), kSum, std::plus()},
    {Op::subtract, 2, kSigned, std::minus(), kDifference, std::minus()},
    {Op::multiply, 2, kSigned, std::multiplies(), std::multiplies<Word>(), std::multiplies()},
    {Op::divide, 2, kFloats, std::divides(), kQuotient, std::divides()},
    {Op::maximum, 2, kSigned, [](double a, double b) { return greater_of(a, b); },
     [](auto a, auto b) { return std::max(a, b); }},
    {Op::minimum, 2, kSigned, [](double a, double b) { return -greater_of(-a, -b); },
     [](auto a, auto b) { return std::min(a, b); }},
    {Op::multiply_add, 3, kSigned, [](double a, double b, double c) { return a * b + c; }, kProductSum},
    {Op::multiply_high, 2, 0, nullptr, [](Word a, Word b) { return (a * b) >> 32; }},
    {Op::add_relu, 2, kSigned, [](double a, double b) { return kRelu(a + b); },
     [](auto a, auto b) { return kRelu(kSum(a, b)); }},
    {Op::subtract_relu, 2, kSigned, [](double a, double b) { return kRelu(a - b); },
     [](auto a, auto b) { return kRelu(kDifference(a, b)); }},
    {Op::multiply_add_relu, 3, kFloats, [](double a, double b, double c) { return kRelu(a * b + c); },
     [](auto a, auto b, auto c) { return kRelu(kProductSum(a, b, c)); }},
    {Op::absolute_difference, 2, 0, [](double a, double b) { return std::fabs(a - b); },
     [](auto a, auto b) { return kAbsolute(kDifference(a, b)); }},
    {Op::exp_difference, 2, 0, [](double a, double b) { return std::exp(double{static_cast<float>(a - b)}); }},
    {Op::bit_and, 2, kShorts, nullptr, std::bit_and()},
    {Op::bit_or, 2, kShorts, nullptr, std::bit_or()},
    {Op::bit_xor, 2, kShorts, nullptr, std::bit_xor()},
    {Op::bit_not, 1, kShorts, nullptr, std::bit_not()},
    {Op::shift_left, 2, kIntegers, nullptr, [](Word a, Word b) { return b < 64 ? a << b : 0; }},
    {Op::shift_right, 2, kIntegers, nullptr, kShiftRight},
    {Op::shift_right_rounding, 2, kIntegers, nullptr,
     [](auto a, Word b) { return kShiftRight(a, b) + (b != 0 ? kShiftRight(a, b - 1) & 1 : 0); }},
    {Op::absolute, 1, kFloats, [](double a) { return std::fabs(a); }, kAbsolute,
     [](Complex a) { return std::abs(a); }},
    {Op::negate, 1, kSigned, std::negate(), std::negate<Word>(), std::negate()},
    {Op::relu, 1, kSigned, kRelu, kRelu},
    {Op::leaky_relu, 2, kFloats, [](double a, double b) { return a < 0 ? a * b : a; }},
    {Op::exp, 1, kFloats, [](double a) { return std::exp(a); }},
    {Op::log, 1, kFloats, [](double a) { return std::log(a); }},
    {Op::sqrt, 1, kFloats, [](double a) { return std::sqrt(a); }},
    {Op::rsqrt, 1, kFloats, [](double a) { return 1 / std::sqrt(a); }},
    {Op::reciprocal, 1, kFloats, [](double a) { return 1 / a; }, [](auto a) { return kQuotient(decltype(a){1}, a); }},
    {Op::log2, 1, kFloats, [](double a) { return std::log2(a); }},
    {Op::log10, 1, kFloats, [](double a) { return std::log10(a); }},
};
// clang-format on

constexpr bool table_is_whole() {
  int next = 0;
  for (const Row& row : kTable) {
    if (static_cast<int>(row.operation) != next++) return false;
  }
  return next == static_cast<int>(Operation::count);
}
static_assert(table_is_whole(), "each Operation needs a row, in the order of the enum");

const Row& row_of(Operation operation) { return kTable[static_cast<std::size_t>(operation)]; }

// These see only bits, whatever the type.
bool is_logical(Operation operation) {
  return operation == Op::bit_and || operation == Op::bit_or || operation == Op::bit_xor ||
         operation == Op::bit_not;
}

template <typename Number>
void read(const Values& values, std::int64_t first, std::int64_t count, Number* numbers) {
  if constexpr (std::is_same_v<Number, Complex>) {
    values.parts().get(2 * first, 2 * count, reinterpret_cast<double*>(numbers));
  } else {
    values.get(first, count, numbers);
  }
}

template <typename Number>
void write(const Values& values, std::int64_t first, std::int64_t count, const Number* numbers) {
  if constexpr (!std::is_same_v<Number, Complex>) {
    values.put(first, count, numbers);
  } else if (is_complex(values.element().type)) {
    values.parts().put(2 * first, 2 * count, reinterpret_cast<const double*>(numbers));
  } else {
    for (std::int64_t at = 0; at < count; ++at) values.put(first + at, numbers[at].real());
  }
}

void flush_below(double least, std::int64_t count, std::array<double, kChunk>& numbers) {
  if (least == 0) return;
  for (double& number : std::span(numbers).first(count))
    number = std::copysign(std::abs(number) < least ? 0.0 : number, number);
}

// Of the numbers that the operation does not take as 0.
double least_number(Operation operation, Type type, Saturation saturation) {
  constexpr std::array kFlushing = {Op::divide, Op::exp,  Op::log,   Op::log2,
                                    Op::log10,  Op::sqrt, Op::rsqrt, Op::reciprocal};
  if (!saturation.flushes_subnormals || std::ranges::count(kFlushing, operation) == 0) return 0;
  return type == Type::float16 ? 0x1p-14 : type == Type::float32 ? 0x1p-126 : 0;
}

// Results are held between `limits`, if there are any. Reals below `least` count as 0.
template <typename Number>
void run(Loop<Number> loop, const Values& result, const Sources& sources,
         const std::pair<Number, Number>* limits = nullptr, double least = 0) {
  Chunk<Number> chunk;
  for (std::int64_t first = 0; first < result.count(); first += kChunk) {
    chunk.count = std::min(kChunk, result.count() - first);
    read(*sources[0], first, chunk.count, chunk.a.data());
    if (sources[1] != nullptr) read(*sources[1], first, chunk.count, chunk.b.data());
    if (sources[2] != nullptr) read(*sources[2], first, chunk.count, chunk.c.data());
    if constexpr (std::is_same_v<Number, double>) {
      flush_below(least, chunk.count, chunk.a);
      if (sources[1] != nullptr) flush_below(least, chunk.count, chunk.b);
    }
    loop(chunk);
    if constexpr (std::is_same_v<Number, double>) flush_below(least, chunk.count, chunk.a);
    if constexpr (std::is_arithmetic_v<Number>) {
      for (std::int64_t at = 0; limits != nullptr && at < chunk.count; ++at) {
        chunk.a[at] = std::isnan(chunk.a[at]) ? 0 : std::clamp(chunk.a[at], limits->first, limits->second);
      }
    }
    write(result, first, chunk.count, chunk.a.data());
  }
}

void compute_values(const Row& row, const Values& result, const Sources& sources, Saturation saturation) {
  const Element element = result.element();
  if (is_logical(row.operation)) {
    const Element piece = unsigned_element(result.size() % 8 == 0 ? 8 : 1);
    const Values a = sources[0]->as(piece);
    const Values b = sources[row.sources - 1]->as(piece);
    run(row.on_unsigned, result.as(piece), {&a, &b});
  } else if (is_complex(sources[0]->element().type)) {
    run(row.on_complex, result, sources);
  } else if (is_float(element.type)) {
    constexpr std::pair kHalfRange = {-65504.0, 65504.0};
    run(row.on_reals, result, sources,
        saturation.floats && element.type == Type::float16 ? &kHalfRange : nullptr,
        least_number(row.operation, element.type, saturation));
  } else if (element.type == Type::uint64) {
    run(row.on_unsigned, result, sources);
  } else if (saturation.integers && element.bytes < 8 &&
             (row.operation == Op::add || row.operation == Op::subtract)) {
    const bool is_signed = is_signed_integer(element.type);
    const std::int64_t end = std::int64_t{1} << (8 * element.bytes - is_signed);
    const std::pair<std::int64_t, std::int64_t> range = {is_signed ? -end : 0, end - 1};
    run(row.on_signed, result, sources, &range);
  } else {
    run(row.on_signed, result, sources);
  }
}

// Masks and packed bits share bytes with lanes that were never computed, so bit operations are tracked to the
// bit.
bool track_bits(Operation operation, const Values& result, const Sources& sources) {
  const Bytes a = sources[0]->bytes();
  std::uint8_t* const undefined = result.bytes().undefined;
  if (operation == Operation::bit_not) {
    std::memcpy(undefined, a.undefined, result.size());
    return true;
  }
  if (operation == Operation::bit_xor) {
    std::transform(a.undefined, a.undefined + result.size(), sources[1]->bytes().undefined, undefined,
                   std::bit_or());
    return true;
  }
  if (operation == Operation::bit_and || operation == Operation::bit_or) {
    const Bytes b = sources[1]->bytes();
    const std::uint8_t flip = operation == Operation::bit_or ? kAllBits : 0;
    for (std::int64_t at = 0; at < result.size(); ++at) {
      const int decided =
          (~(a.data[at] ^ flip) & ~a.undefined[at]) | (~(b.data[at] ^ flip) & ~b.undefined[at]);
      undefined[at] = (a.undefined[at] | b.undefined[at]) & ~decided;
    }
    return true;
  }
  if (operation == Operation::shift_left || operation == Operation::shift_right) {
    const Values masks(result.element(), result.count());
    std::memcpy(masks.bytes().data, a.undefined, masks.size());
    compute_values(row_of(operation), masks, {&masks, sources[1]}, {});
    std::memcpy(undefined, masks.bytes().data, masks.size());
    result.inherit_undefined(*sources[1]);
    return true;
  }
  return false;
}

// A carry only goes up, so the bits of a sum below the first undefined one are defined. Kernels add masks so.
void track_carries(const Values& result, const Sources& sources) {
  const int width = result.element().bytes;
  for (std::int64_t lane = 0; lane < result.count(); ++lane) {
    std::uint64_t left = 0;
    std::uint64_t right = 0;
    std::memcpy(&left, sources[0]->at(lane).undefined, width);
    std::memcpy(&right, sources[1]->at(lane).undefined, width);
    const std::uint64_t reached = left | right | -(left | right);
    std::memcpy(result.at(lane).undefined, &reached, width);
  }
}

// Any integer times zero is zero. A float is not, since it may be a NaN.
void define_zero_products(const Values& result, const Values& factor) {
  for (std::int64_t lane = 0; lane < result.count(); ++lane) {
    if (factor.is_undefined(lane) || factor.get<std::int64_t>(lane) != 0) continue;
    std::memset(result.at(lane).undefined, 0, result.element().bytes);
  }
}

}  // namespace

Operation operation_of(Combine how) {
  return how == Combine::sum       ? Operation::add
         : how == Combine::maximum ? Operation::maximum
                                   : Operation::minimum;
}

int source_count(Operation operation) { return row_of(operation).sources; }

bool is_defined_for(Operation operation, Type type) {
  const Row& row = row_of(operation);
  if (operation == Op::copy || is_logical(operation)) return true;
  if (is_complex(type)) return row.on_complex != nullptr;
  if (is_float(type)) return row.on_reals != nullptr && type <= Type::float64;
  if (operation == Op::multiply_high) return type == Type::int32 || type == Type::uint32;
  return type <= Type::uint64 && row.on_signed != nullptr;
}

bool is_documented_on_910b(Operation operation, Type type) {
  return (row_of(operation).types_on_910b & bit(type)) != 0;
}

void compute(Operation operation, const Values& result, const Sources& sources, Saturation saturation) {
  if (operation == Operation::copy) return result.bytes().copy_from(sources[0]->bytes(), result.size());
  if (!is_defined_for(operation, sources[0]->element().type)) {
    throw std::logic_error(std::string("a lane operation is not defined for ") +
                           name(sources[0]->element().type));
  }
  compute_values(row_of(operation), result, sources, saturation);

  result.mark_all_defined();
  const auto is_tainted = [](const Values* source) { return source != nullptr && source->any_undefined(); };
  if (std::none_of(sources.begin(), sources.end(), is_tainted) || track_bits(operation, result, sources))
    return;
  if ((operation == Op::add || operation == Op::subtract) && result.element().type <= Type::uint64 &&
      !saturation.integers) {
    return track_carries(result, sources);
  }
  for (const Values* source : sources) {
    if (source != nullptr) result.inherit_undefined(*source);
  }
  if (operation == Operation::multiply && result.element().type <= Type::uint64) {
    define_zero_products(result, *sources[0]);
    define_zero_products(result, *sources[1]);
  }
}

Values compute(Operation operation, Element element, const Sources& sources) {
  Values result(element, sources[0]->count());
  compute(operation, result, sources);
  return result;
}

}  // namespace opvet::sim
