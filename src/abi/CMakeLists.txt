add_library(opvet_abi SHARED abi.cpp capture.cpp)
set_target_properties(opvet_abi PROPERTIES OUTPUT_NAME opvet)
target_link_libraries(opvet_abi PRIVATE opvet_judge)
# It shares a process with frameworks that have their own fmt and Highway.
target_link_options(opvet_abi PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
opvet_use_common_headers(opvet_abi)
opvet_ship(opvet_abi)
