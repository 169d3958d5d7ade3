# Operators' host code is compiled against include/, and finds these bodies in the program that loads it.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX template_key.cpp$)
add_library(opvet_op_library OBJECT ${sources})
add_library(opvet_template_key STATIC template_key.cpp)
target_include_directories(opvet_template_key PUBLIC include)
target_include_directories(opvet_op_library PUBLIC . include PRIVATE ..)
target_link_libraries(opvet_op_library PUBLIC fmt::fmt)
