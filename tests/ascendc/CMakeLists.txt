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

file(GLOB host_sources ${examples}/*/op_host/*.cpp)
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

opvet_test(ascendc opvet_ascendc_target)
