#include "tensor/threaded_copy.h"

#include <algorithm>

#include "base/parallel.h"
#include "tensor/convert.h"

namespace opvet {

void convert_on_threads(const Tensor& from, const Tensor& to, int threads) {
  constexpr std::int64_t kPiece = 1 << 20;
  const std::int64_t total = from.elements();
  if (threads == 1 || total <= kPiece || !from.contiguous() || !to.contiguous()) return convert(from, to);
  parallel_for((total + kPiece - 1) / kPiece, threads, [&](std::size_t number) {
    const std::int64_t first = static_cast<std::int64_t>(number) * kPiece;
    const auto piece_of = [&](const Tensor& whole) {
      return Tensor::borrow(whole.dtype, {std::min(kPiece, total - first)},
                            whole.data + first * size_of(whole.dtype));
    };
    convert(piece_of(from), piece_of(to));
  });
}

}  // namespace opvet
