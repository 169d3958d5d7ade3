# tools/fuzz builds the fuzzer itself. This runs the same code on its samples.
opvet_test(fuzz opvet_aclnn_target opvet_ascendc_target)
target_sources(test_fuzz PRIVATE parsers.cpp entry.cpp)
target_compile_definitions(test_fuzz PRIVATE OPVET_FUZZ_SEEDS="${CMAKE_CURRENT_SOURCE_DIR}/seeds")
