# opvet builds the examples itself. These targets only give clang-tidy and editors their compile commands.
set(examples ${PROJECT_SOURCE_DIR}/examples)
file(STRINGS ${PROJECT_SOURCE_DIR}/sim/headers.txt answers REGEX "^(host|kernel) ")
foreach(answer ${answers})
  separate_arguments(names UNIX_COMMAND ${answer})
  list(POP_FRONT names side ours)
  list(FILTER names EXCLUDE REGEX "[*]|^kernel_operator.h$")
  foreach(name ${names})
    file(CONFIGURE OUTPUT ${side}/${name} CONTENT "#include \"${ours}\"\n")
  endforeach()
endforeach()

set(operators ${PROJECT_SOURCE_DIR}/tests/e2e/operators)
file(GLOB host_sources ${examples}/*/op_host/*.cpp ${operators}/*/op_host/*.cpp)
add_library(example_operator_hosts OBJECT EXCLUDE_FROM_ALL ${host_sources})
set_target_properties(example_operator_hosts PROPERTIES UNITY_BUILD OFF)
target_include_directories(example_operator_hosts PRIVATE ${PROJECT_SOURCE_DIR}/sim/host/include
                           ${CMAKE_CURRENT_BINARY_DIR}/host)

file(CONFIGURE OUTPUT generated.h CONTENT [[
#include <cstdint>
#define DTYPE_X float
struct OPVET_TILING_STRUCT { uint32_t chunk; int64_t rows, columns, rowsPerCore; };
]])
file(GLOB kernel_sources ${examples}/*/op_kernel/*.cpp)
opvet_kernels(example_operator_kernels 3510 ${kernel_sources})
target_include_directories(example_operator_kernels PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/kernel)
target_compile_options(example_operator_kernels PRIVATE -include ${CMAKE_CURRENT_BINARY_DIR}/generated.h)
set_target_properties(example_operator_kernels PROPERTIES EXCLUDE_FROM_ALL ON)

file(CONFIGURE OUTPUT calls_tiling.h CONTENT [[
#include "kernel_operator.h"
#define OPVET_TILING_STRUCT CallsTilingData
struct CallsTilingData {
  uint8_t name[32];
  uint32_t scratch_bytes, sizes[34];
  SoftMaxTiling softmax;
  LogSoftMaxTiling log_softmax;
  TopkTiling top_k;
  LayerNormTiling layer_norm;
  LayerNormSeparateTiling separate_layer_norm;
  RmsNormTiling rms_norm;
  PadTiling ragged, pad;
  UnPadTiling unpad;
};
]])
opvet_kernels(calls_operator_kernel 3510 ${operators}/calls/op_kernel/calls.cpp)
target_compile_options(calls_operator_kernel PRIVATE -include ${CMAKE_CURRENT_BINARY_DIR}/calls_tiling.h)
set_target_properties(calls_operator_kernel PROPERTIES EXCLUDE_FROM_ALL ON)

file(CONFIGURE OUTPUT cube_calls_tiling.h CONTENT [[
#include "kernel_operator.h"
#define OPVET_TILING_STRUCT CubeCallsTilingData
struct CubeCallsTilingData { uint8_t name[32]; TCubeTiling one_core, all_cores; };
]])
opvet_kernels(cube_calls_operator_kernel 3510 ${operators}/cube_calls/op_kernel/cube_calls.cpp)
target_include_directories(cube_calls_operator_kernel PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/kernel)
target_compile_options(cube_calls_operator_kernel PRIVATE -include ${CMAKE_CURRENT_BINARY_DIR}/cube_calls_tiling.h)
set_target_properties(cube_calls_operator_kernel PROPERTIES EXCLUDE_FROM_ALL ON)

opvet_test(ascendc opvet_ascendc_target)
