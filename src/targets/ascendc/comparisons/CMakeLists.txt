add_library(opvet_comparisons OBJECT comparisons.cpp)
target_include_directories(opvet_comparisons PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_options(opvet_comparisons INTERFACE LINKER:--export-dynamic-symbol=__sanitizer_cov_trace_*)
opvet_use_common_headers(opvet_comparisons)
