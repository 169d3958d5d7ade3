file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(opvet ${sources})
target_link_libraries(opvet PRIVATE opvet_mutate opvet_dumps opvet_report CLI11::CLI11)
opvet_use_common_headers(opvet)
