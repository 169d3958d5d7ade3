# What keeps a build short on two cores.

# Each folder is one translation unit, so headers are parsed and templates instantiated once. Names that are
# private to a file must therefore be unique in its folder. The dev preset compiles file by file instead.
string(COMPARE EQUAL "${CMAKE_BUILD_TYPE}" Release is_release)
option(CMAKE_UNITY_BUILD "Compile each folder as one translation unit" ${is_release})
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
set(CMAKE_DISABLE_PRECOMPILE_HEADERS ${CMAKE_UNITY_BUILD})

find_program(CCACHE ccache)
if(CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  # With paths relative to the checkout, other checkouts and the wheel's build share its results.
  set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR}
      CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_mtime,include_file_ctime ${CCACHE})
endif()

find_program(MOLD mold)
if(MOLD)
  string(APPEND CMAKE_EXE_LINKER_FLAGS " -fuse-ld=mold")
endif()
