#pragma once

// Layout: a shape and its strides, each a tuple that may have tuples in it.

#include "standard.h"
#include "tensors.h"

namespace opvet::sim {

template <typename Size>
constexpr auto count_in(const Size& size) {
  return +size;
}
template <typename... Sizes>
constexpr auto count_in(const std::tuple<Sizes...>& sizes) {
  return std::apply([](const auto&... parts) { return (count_in(parts) * ...); }, sizes);
}

}  // namespace opvet::sim

namespace AscendC {

namespace Std {
template <typename T>
struct is_tuple : std::false_type {};
template <typename... Parts>
struct is_tuple<std::tuple<Parts...>> : std::true_type {};
template <typename T>
inline constexpr bool is_tuple_v = is_tuple<remove_cvref_t<T>>::value;
}  // namespace Std

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a name.
#define OPVET_TUPLE_KIND(Name)                                 \
  template <typename... Parts>                                 \
  using Name = std::tuple<Parts...>;                           \
  template <typename... Parts>                                 \
  constexpr Name<Parts...> Make##Name(const Parts&... parts) { \
    return Name<Parts...>(parts...);                           \
  }
// NOLINTEND(bugprone-macro-parentheses)
OPVET_TUPLE_KIND(Shape)
OPVET_TUPLE_KIND(Stride)
OPVET_TUPLE_KIND(Coord)
#undef OPVET_TUPLE_KIND

// One number for several dims is spread over them, with the first as the fastest.
template <size_t First = 0, typename Place, typename Sizes, typename Steps>
constexpr auto Crd2Idx(const Place& place, const Sizes& sizes, const Steps& steps) {
  if constexpr (!Std::is_tuple_v<Sizes>) {
    return place * steps;
  } else {
    const auto& size = std::get<First>(sizes);
    const auto& step = std::get<First>(steps);
    constexpr bool kIsLast = First + 1 == std::tuple_size_v<Sizes>;
    if constexpr (Std::is_tuple_v<Place>) {
      const auto own = Crd2Idx(std::get<First>(place), size, step);
      if constexpr (kIsLast) {
        return own;
      } else {
        return own + Crd2Idx<First + 1>(place, sizes, steps);
      }
    } else if constexpr (kIsLast) {
      return Crd2Idx(place, size, step);
    } else {
      const auto count = opvet::sim::count_in(size);
      return Crd2Idx(place % count, size, step) + Crd2Idx<First + 1>(place / count, sizes, steps);
    }
  }
}

template <typename Sizes, typename Steps>
struct Layout {
  constexpr Layout(const Sizes& sizes = {}, const Steps& steps = {}) : sizes_(sizes), steps_(steps) {}

  constexpr Layout& layout() { return *this; }
  constexpr const Layout& layout() const { return *this; }
  constexpr Sizes& GetShape() { return sizes_; }
  constexpr const Sizes& GetShape() const { return sizes_; }
  constexpr Steps& GetStride() { return steps_; }
  constexpr const Steps& GetStride() const { return steps_; }
  template <typename Place>
  constexpr auto operator()(const Place& place) const {
    return Crd2Idx(place, sizes_, steps_);
  }

 private:
  Sizes sizes_;
  Steps steps_;
};

template <typename Sizes, typename Steps>
constexpr Layout<Sizes, Steps> MakeLayout(const Sizes& sizes, const Steps& steps) {
  return {sizes, steps};
}
template <typename Place, typename Sizes, typename Steps>
constexpr auto Crd2Idx(const Place& place, const Layout<Sizes, Steps>& layout) {
  return layout(place);
}

template <typename T>
struct is_layout : std::false_type {};
template <typename Sizes, typename Steps>
struct is_layout<Layout<Sizes, Steps>> : std::true_type {};
template <typename T>
inline constexpr bool is_layout_v = is_layout<T>::value;

template <typename T, TPosition Position = TPosition::GM, typename Arrangement = Layout<Shape<>, Stride<>>>
struct TensorTrait {
  using LiteType = T;
  using LiteLayoutType = Arrangement;
  static constexpr TPosition tPos = Position;

  constexpr TensorTrait(const Arrangement& layout = {}) : layout_(layout) {}
  Arrangement& GetLayout() { return layout_; }
  const Arrangement& GetLayout() const { return layout_; }
  void SetLayout(const Arrangement& layout) { layout_ = layout; }

 private:
  Arrangement layout_;
};

template <typename T, TPosition Position, typename Arrangement>
constexpr TensorTrait<T, Position, Arrangement> MakeTensorTrait(const Arrangement& layout) {
  return layout;
}

template <typename T>
struct is_tensorTrait : std::false_type {};
template <typename T, TPosition Position, typename Arrangement>
struct is_tensorTrait<TensorTrait<T, Position, Arrangement>> : std::true_type {};
template <typename T>
inline constexpr bool is_tensorTrait_v = is_tensorTrait<T>::value;

// Libraries name such tensors in templates. A kernel that makes one is skipped.
// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a name.
#define OPVET_TENSOR_WITH_TRAIT(Tensor)                                    \
  template <typename T, TPosition Position, typename Arrangement>          \
  class Tensor<TensorTrait<T, Position, Arrangement>> : public Tensor<T> { \
   public:                                                                 \
    template <typename... Arguments>                                       \
    Tensor(const Arguments&... /*arguments*/) {                            \
      opvet::sim::unsupported("a tensor of a TensorTrait");                \
    }                                                                      \
  };
// NOLINTEND(bugprone-macro-parentheses)
OPVET_TENSOR_WITH_TRAIT(LocalTensor)
OPVET_TENSOR_WITH_TRAIT(GlobalTensor)
#undef OPVET_TENSOR_WITH_TRAIT

}  // namespace AscendC
