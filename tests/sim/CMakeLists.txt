file(GLOB_RECURSE kernels CONFIGURE_DEPENDS kernels/*.cpp)
opvet_kernels(test_kernels_910b 2201 ${kernels})
opvet_kernels(test_kernels_950 3510 ${kernels})

opvet_test(sim opvet_sim opvet_tensor nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})
add_dependencies(test_sim test_kernels_910b test_kernels_950)
target_include_directories(test_sim PRIVATE ${PROJECT_SOURCE_DIR}/sim/kernel)
target_compile_definitions(test_sim PRIVATE OPVET_SIM_KERNELS="${CMAKE_CURRENT_SOURCE_DIR}/kernels")
