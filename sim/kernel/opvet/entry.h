#pragma once

// How a kernel is entered, and how it gets its tiling data and key.

#include <utility>

#include "language.h"
#include "simt.h"

// The linker puts these around the variables that are marked __BLOCK_LOCAL__.
// NOLINTNEXTLINE(bugprone-reserved-identifier)
extern "C" [[gnu::weak, gnu::visibility("hidden")]] unsigned char __start_opvet_core_data[],
    __stop_opvet_core_data[];

namespace opvet::sim {

inline void own_core_data() {
  give_core_a_copy(__start_opvet_core_data, __stop_opvet_core_data);
#if __NPU_ARCH__ == 3510
  // Kernels read these outside their threads too. In a precompiled header, clang would make a variable of
  // that section read-only.
  give_core_a_copy(&blockIdx, &blockIdx + 1);
  blockIdx = {static_cast<unsigned>(block_index()), 0, 0};
  gridDim = static_cast<unsigned>(block_count());
#endif
}

template <typename T>
T tiling_copy(const volatile void* from) {
  std::remove_const_t<T> copy;
  load_tiling({"GET_TILING_DATA"}, &copy, from, std::is_empty_v<T> ? 0 : sizeof(T));
  return copy;
}

template <typename T>
struct TilingMember {
  std::remove_const_t<T> value;
};

template <typename T>
T argument(unsigned char* const* arguments, unsigned position) {
  if constexpr (std::is_pointer_v<T>) {
    return reinterpret_cast<T>(arguments[position]);
  } else {
    T value;
    load_argument(position, &value, sizeof value);
    return value;
  }
}

template <typename... Parameters, std::size_t... Positions>
void enter_at(void (*entry)(Parameters...), unsigned char* const* arguments,
              std::index_sequence<Positions...> /*positions*/) {
  entry(argument<std::decay_t<Parameters>>(arguments, Positions)...);
}

template <typename... Parameters>
void enter_typed(void (*entry)(Parameters...), unsigned char* const* arguments, unsigned count) {
  if (count != sizeof...(Parameters)) wrong_argument_count(sizeof...(Parameters), count);
  enter_at(entry, arguments, std::index_sequence_for<Parameters...>());
}

// For an entry that shares its name with a template, as `abs` does. Its arity is found by trying calls.
template <typename Entry, typename... Taken>
void enter_by_trial(Entry entry, unsigned char* const* arguments, unsigned count, Taken... taken) {
  constexpr unsigned kTaken = sizeof...(Taken);
  if constexpr (std::is_invocable_v<Entry, Taken...>) {
    if (count != kTaken) wrong_argument_count(kTaken, count);
    entry(taken...);
  } else {
    static_assert(kTaken < kMostArguments, "the kernel's entry must take only GM_ADDR parameters");
    if constexpr (kTaken < kMostArguments) {
      enter_by_trial(entry, arguments, count, taken..., kTaken < count ? arguments[kTaken] : nullptr);
    }
  }
}

template <typename Typed, typename Entry>
void enter(Typed typed, Entry entry, unsigned char* const* arguments, unsigned count) {
  own_core_data();
  if constexpr (std::is_invocable_v<Typed, unsigned>) {
    typed(count);
  } else {
    enter_by_trial(entry, arguments, count);
  }
}

}  // namespace opvet::sim

#define OPVET_KERNEL_NAMED(symbol, ...)                                                                    \
  extern "C" __attribute__((visibility("default"))) void symbol(unsigned char* const* opvet_arguments,     \
                                                                unsigned opvet_count) {                    \
    opvet::sim::enter(                                                                                     \
        [&](auto count) -> decltype(opvet::sim::enter_typed(__VA_ARGS__, nullptr, count)) {                \
          opvet::sim::enter_typed(__VA_ARGS__, opvet_arguments, count);                                    \
        },                                                                                                 \
        [](auto... all) -> decltype(__VA_ARGS__(all...)) { return __VA_ARGS__(all...); }, opvet_arguments, \
        opvet_count);                                                                                      \
  }
#define OPVET_KERNEL(...) OPVET_KERNEL_NAMED(opvet_kernel, __VA_ARGS__)

// Kernels copy an array of their tiling data to the stack with it.
inline void copy_data_align64(uint8_t* to, const uint8_t* from, uint32_t bytes) {
  __builtin_memcpy(to, from, bytes);
}

// The arguments of these macros are types and names, which cannot be put in parentheses.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define REGISTER_TILING_DEFAULT(Struct) using OPVET_TILING_STRUCT [[maybe_unused]] = Struct
#define REGISTER_TILING_FOR_TILINGKEY(...)
#define REGISTER_NONE_TILING

#define GET_TILING_DATA_WITH_STRUCT(Struct, name, tiling) \
  Struct name = opvet::sim::tiling_copy<Struct>(tiling);
#define GET_TILING_DATA(name, tiling) GET_TILING_DATA_WITH_STRUCT(OPVET_TILING_STRUCT, name, tiling)
#define GET_TILING_DATA_MEMBER(Struct, member, name, tiling)                                              \
  auto opvet_member_##name = opvet::sim::tiling_copy<opvet::sim::TilingMember<decltype(Struct::member)>>( \
      &reinterpret_cast<const Struct*>(tiling)->member);                                                  \
  auto& name = opvet_member_##name.value;
#define GET_TILING_DATA_PTR_WITH_STRUCT(Struct, name, tiling) Struct* name = (Struct*)(tiling);
#define COPY_TILING_WITH_STRUCT(Struct, source, name)               \
  auto opvet_copy_##name = opvet::sim::tiling_copy<Struct>(source); \
  Struct* name = &opvet_copy_##name;
#define COPY_TILING_WITH_ARRAY(Type, count, source, name)                                          \
  auto opvet_copy_##name = opvet::sim::tiling_copy<opvet::sim::TilingMember<Type[count]>>(source); \
  auto* name = &opvet_copy_##name.value;
// NOLINTEND(bugprone-macro-parentheses)

#define TILING_KEY_IS(key) (opvet::sim::tiling_key_is(key))
#define TILING_KEY_LIST(first, second) (TILING_KEY_IS(first) || TILING_KEY_IS(second))
