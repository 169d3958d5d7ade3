# Fused multiply-adds would make generated inputs depend on the instruction set.
# GCC 12 warns wrongly of overlap in std::string (-Wrestrict), and Clang of libstdc++ 12's own stable_sort.
# One -fPIC for all lets programs and libraries share objects and precompiled headers.
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers -ffp-contract=off -fPIC
                    -fno-semantic-interposition
                    $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>
                    $<$<COMPILE_LANG_AND_ID:CXX,Clang>:-Wno-deprecated-declarations>)

# Nearly every file includes these, so they are parsed once.
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/common_headers.cpp CONTENT "")
add_library(opvet_common_headers OBJECT ${PROJECT_BINARY_DIR}/common_headers.cpp)
target_link_libraries(opvet_common_headers PUBLIC fmt::fmt nlohmann_json::nlohmann_json)
target_precompile_headers(opvet_common_headers PRIVATE <algorithm> <chrono> <cmath> <filesystem> <fstream>
  <functional> <map> <memory> <mutex> <optional> <set> <span> <string> <unordered_map> <vector>
  <fmt/format.h> <fmt/ranges.h> <nlohmann/json.hpp>)
# With a time stamp in it, ccache could not reuse anything that was compiled against it.
target_compile_options(opvet_common_headers PRIVATE "$<$<CXX_COMPILER_ID:Clang>:SHELL:-Xclang -fno-pch-timestamp>")

function(opvet_use_common_headers target)
  target_precompile_headers(${target} REUSE_FROM opvet_common_headers)
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fpch-preprocess>)
  target_link_libraries(${target} PRIVATE fmt::fmt nlohmann_json::nlohmann_json)
endfunction()

# Gives the target the .cpp files of a folder and its subfolders, as a translation unit for each. A subfolder
# with a CMakeLists.txt is another target's.
function(opvet_sources target top)
  file(GLOB sources CONFIGURE_DEPENDS ${top}/*.cpp ${top}/*/*.cpp)
  foreach(source ${sources})
    cmake_path(GET source PARENT_PATH folder)
    if(folder STREQUAL top OR NOT EXISTS ${folder}/CMakeLists.txt)
      cmake_path(GET folder FILENAME group)
      target_sources(${target} PRIVATE ${source})
      set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
    endif()
  endforeach()
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
endfunction()

# The static library opvet_NAME, from the current folder.
#   USES   our other modules    LINKS  outside libraries
#   HOT    files that touch every element, which are optimised in every build type
function(opvet_module name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "USES;LINKS;HOT")
  add_library(opvet_${name} STATIC)
  opvet_sources(opvet_${name} ${CMAKE_CURRENT_SOURCE_DIR})
  list(TRANSFORM arg_USES PREPEND opvet_)
  target_include_directories(opvet_${name} PUBLIC ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(opvet_${name} PUBLIC fmt::fmt ${arg_USES} PRIVATE ${arg_LINKS})
  opvet_use_common_headers(opvet_${name})
  if(arg_HOT)
    set_source_files_properties(${arg_HOT} PROPERTIES COMPILE_OPTIONS -O2 SKIP_PRECOMPILE_HEADERS ON)
  endif()
endfunction()

# A program or library that opvet needs at run time: built with it, and installed beside it.
function(opvet_ship)
  set_property(GLOBAL APPEND PROPERTY OPVET_SHIPPED ${ARGN})
endfunction()
