file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(opvet-op-host ${sources})
target_link_libraries(opvet-op-host PRIVATE opvet_op_library opvet_host opvet_comparisons ${CMAKE_DL_LIBS}
                      "$<LINK_LIBRARY:WHOLE_ARCHIVE,opvet_template_key>")
# Operators link to nothing of ours and find the library here, so a change to it rebuilds none of them.
target_link_options(opvet-op-host PRIVATE -rdynamic)
opvet_use_common_headers(opvet-op-host)
opvet_ship(opvet-op-host)
