add_subdirectory(op_host)
add_subdirectory(kernel_host)

opvet_module(ascendc_target USES python_target template_key)
set_target_properties(opvet_ascendc_target PROPERTIES UNITY_BUILD_MODE GROUP)
# A translation unit for each folder.
foreach(folder . source compile guess)
  cmake_path(APPEND CMAKE_CURRENT_SOURCE_DIR ${folder} OUTPUT_VARIABLE place)
  cmake_path(NORMAL_PATH place)
  file(GLOB sources CONFIGURE_DEPENDS ${place}/*.cpp)
  string(REPLACE . calls group ${folder})
  target_sources(opvet_ascendc_target PRIVATE ${sources})
  set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ${group})
endforeach()
target_include_directories(opvet_ascendc_target PUBLIC ${PROJECT_SOURCE_DIR}/sim)
# Whatever links the target also needs the processes that it starts.
add_dependencies(opvet_ascendc_target opvet-op-host opvet-kernel-host)
