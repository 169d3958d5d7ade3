#include "dumps/origin/assignment.h"

#include <algorithm>
#include <cstring>

#include "dumps/origin/operations.h"
#include "tensor/convert.h"

namespace opvet::dumps {

bool Assignment::Side::changed(std::int64_t flat) const {
  const auto width = static_cast<std::size_t>(size_of(after.dtype));
  return std::memcmp(before.data + flat * width, after.data + flat * width, width) != 0;
}

std::optional<Assignment::Side> Assignment::side_of(const LoadedCall& loaded, std::size_t output) {
  const DumpedCall& call = *loaded.call;
  const Leaf* input = is_assignment(call) && call.leaves[output].is_output() ? call.find("input.0") : nullptr;
  if (input == nullptr) return std::nullopt;
  const Tensor& before = loaded.tensors[input - call.leaves.data()];
  const Tensor& after = loaded.tensors[output];
  if (!before.present() || !after.present() || before.dtype != after.dtype || before.shape != after.shape)
    return std::nullopt;
  return Side{densify(before), densify(after)};
}

std::optional<Assignment> Assignment::find(const LoadedCall& target, std::size_t target_leaf,
                                           const LoadedCall& bench, std::size_t bench_leaf) {
  std::optional<Side> ours = side_of(target, target_leaf);
  std::optional<Side> theirs = ours ? side_of(bench, bench_leaf) : std::nullopt;
  if (!theirs || ours->after.shape != theirs->after.shape) return std::nullopt;
  Assignment assignment;
  assignment.target_ = std::move(*ours);
  assignment.bench_ = std::move(*theirs);
  return assignment;
}

std::pair<Tensor, Tensor> Assignment::changed_elements() const {
  std::vector<bool> wanted(target_.after.elements());
  std::int64_t count = 0;
  for (std::int64_t flat = 0; flat < std::ssize(wanted); ++flat) {
    wanted[flat] = changed(flat);
    count += wanted[flat] ? 1 : 0;
  }
  const auto take = [&](const Tensor& whole) {
    const auto width = static_cast<std::size_t>(size_of(whole.dtype));
    Tensor part = Tensor::allocate(whole.dtype, {count});
    std::byte* next = part.data;
    for (std::size_t flat = 0; flat < wanted.size(); ++flat) {
      if (wanted[flat]) next = std::copy_n(whole.data + flat * width, width, next);
    }
    return part;
  };
  return {take(target_.after), take(bench_.after)};
}

Tensor Assignment::expected() const {
  const DType dtype = target_.after.dtype;
  const DType wide = is_integral(dtype)  ? DType::int64
                     : is_complex(dtype) ? DType::complex128
                                         : DType::float64;
  const auto width = static_cast<std::size_t>(size_of(wide));
  Tensor merged = cast(target_.after, wide);
  const Tensor trusted = cast(bench_.after, wide);
  for (std::int64_t flat = 0, count = merged.elements(); flat < count; ++flat) {
    if (changed(flat)) std::copy_n(trusted.data + flat * width, width, merged.data + flat * width);
  }
  return merged;
}

}  // namespace opvet::dumps
