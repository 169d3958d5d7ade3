#pragma once

// kernel<<<blocks, bytes, stream>>>(arguments...) is rewritten to
// OPVET_LAUNCH(a_unique_name, kernel)(blocks, bytes, stream)(arguments...).

#include <tuple>
#include <typeinfo>

#include "chip_launches.h"
#include "entry.h"
#include "simt.h"

extern "C" const opvet::sim::Program opvet_program;

namespace opvet::sim {

// A copy of the host's object on the core's stack.
template <typename T>
union Received {
  explicit Received(unsigned position) { load_argument(position, this, std::is_empty_v<T> ? 0 : sizeof(T)); }
  ~Received() {}
  T value;
};

OPVET_BEGIN_UNCHECKED
template <typename Callee, typename Arguments, std::size_t... Positions>
void call_with(Callee& callee, Arguments& arguments, std::index_sequence<Positions...> /*positions*/) {
  callee(std::get<Positions>(arguments)...);
}

// A kernel that is SIMT throughout.
template <typename Thread>
void start_grid(const Grid& grid, Thread thread) {
#if __NPU_ARCH__ == 3510
  const auto [x, y, z] = grid.blocks;
  const auto block = static_cast<unsigned>(block_index());
  start_threads("the launch", {grid.threads[0], grid.threads[1], grid.threads[2]}, thread,
                {block % x, block / x % y, block / x / y}, {x, y, z});
#endif
}

template <typename Callee, bool HasThreads, typename... Arguments>
void enter_directly(unsigned char* const* /*arguments*/, unsigned /*count*/) {
  own_core_data();
  Received<std::tuple<Arguments...>> arguments(0);
  Received<Callee> callee(1);
  const auto run = [&]() __attribute__((no_sanitize("kernel-address"))) {
    call_with(callee.value, arguments.value, std::index_sequence_for<Arguments...>());
  };
  if constexpr (HasThreads) {
    start_grid(Received<Grid>(2).value, run);
  } else {
    run();
  }
}
OPVET_END_UNCHECKED

template <typename Name, int Line, std::uint64_t Unit>
struct PlaceName {
  static const char* key() { return typeid(PlaceName).name(); }
};

// `Kernel` is a pointer to the kernel, or void if only its arguments tell which one is meant.
template <typename Place, typename Callee, bool HasThreads, typename Kernel>
struct Launcher {
  template <typename... Arguments>
  void operator()(Arguments... arguments) const {
    [[gnu::used, gnu::section("opvet_places")]] static constexpr LaunchPlace kPlace = {
        Place::key, enter_directly<Callee, HasThreads, Arguments...>};
    int position = 0;
    ((++position, std::is_arithmetic_v<Arguments> && sizeof arguments >= 4
                      ? require_set(kernel, position, {__builtin_addressof(arguments), sizeof arguments})
                      : void()),
     ...);
    ((std::is_class_v<Arguments> && alignof(Arguments) == 2 && sizeof arguments > 2
          ? note_halves({__builtin_addressof(arguments), sizeof arguments})
          : void()),
     ...);
    const std::tuple<Arguments...> all(arguments...);
    launch_directly(opvet_program, {kernel,
                                    kPlace,
                                    grid,
                                    {&all, std::is_empty_v<decltype(all)> ? 0 : sizeof all},
                                    {&callee, std::is_empty_v<Callee> ? 0 : sizeof callee},
                                    Place::kIsVariable || kernel[0] == '('});
  }

  const char* kernel;
  Callee callee;
  Grid grid;
};

// The host converts the arguments, as it does for any call.
template <typename Place, typename Callee, bool HasThreads, typename... Parameters>
struct Launcher<Place, Callee, HasThreads, void (*)(Parameters...)>
    : Launcher<Place, Callee, HasThreads, void> {
  using Deduced = Launcher<Place, Callee, HasThreads, void>;
  void operator()(std::decay_t<Parameters>... arguments) const { Deduced::operator()(arguments...); }
  // The kernel may have default arguments.
  template <typename... Fewer, std::enable_if_t<sizeof...(Fewer) < sizeof...(Parameters), int> = 0>
  void operator()(Fewer... arguments) const {
    Deduced::operator()(arguments...);
  }
};

// The second setting was once a pointer, which is always null.
struct UbBytes {
  template <typename T>
  UbBytes(T given) {
    if constexpr (std::is_arithmetic_v<T>) bytes = given;
  }
  std::uint64_t bytes = 0;
};

template <typename Place, typename Callee, typename Kernel>
struct Configurer {
  Launcher<Place, Callee, false, Kernel> operator()(unsigned blocks, UbBytes ub = 0,
                                                    void* stream = nullptr) const {
    return {kernel, callee, Grid{{blocks, 1, 1}, {}, ub.bytes, stream}};
  }
#if __NPU_ARCH__ == 3510
  Launcher<Place, Callee, true, Kernel> operator()(dim3 blocks, dim3 threads, UbBytes ub,
                                                   void* stream) const {
    return {kernel, callee,
            Grid{{blocks.x, blocks.y, blocks.z}, {threads.x, threads.y, threads.z}, ub.bytes, stream}};
  }
#endif

  const char* kernel;
  Callee callee;
};

template <typename... Parameters>
auto pointer_to(int /*dependent*/, void (*kernel)(Parameters...)) -> decltype(kernel);

template <typename Function, std::enable_if_t<std::is_function_v<Function>, int> = 0>
void require_function(int /*dependent*/, Function& kernel);

template <typename Name, bool IsVariable>
struct PlaceOf : Name {
  static constexpr bool kIsVariable = IsVariable;
};

template <typename Name, typename Typed, typename Named, typename Callee>
auto configure(const char* kernel, Typed /*typed*/, Named /*named*/, Callee callee) {
  using Place = PlaceOf<Name, std::is_invocable_v<Typed, int> && !std::is_invocable_v<Named, int>>;
  if constexpr (std::is_invocable_v<Typed, int>) {
    return Configurer<Place, Callee, std::invoke_result_t<Typed, int>>{kernel, callee};
  } else {
    return Configurer<Place, Callee, void>{kernel, callee};
  }
}

}  // namespace opvet::sim

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a name.
#define OPVET_LAUNCH(name, ...)                                                                     \
  ({                                                                                                \
    struct name {};                                                                                 \
    ::opvet::sim::configure<::opvet::sim::PlaceName<name, __LINE__, OPVET_UNIT>>(                   \
        #__VA_ARGS__,                                                                               \
        [&](auto opvet_any) -> decltype(::opvet::sim::pointer_to(opvet_any, __VA_ARGS__)) {         \
          return nullptr;                                                                           \
        },                                                                                          \
        [&](auto opvet_any) -> decltype(::opvet::sim::require_function(opvet_any, __VA_ARGS__)) {}, \
        [&](auto&... opvet_all)                                                                     \
            __attribute__((no_sanitize("kernel-address"))) { __VA_ARGS__(opvet_all...); });         \
  })
// NOLINTEND(bugprone-macro-parentheses)
