opvet_test(aclnn opvet_aclnn_target)

# A stand-in for CANN and one custom operator package, laid out as they are installed.
set(home ${CMAKE_CURRENT_BINARY_DIR}/cann)
set(package ${home}/opp/vendors/custom/op_api)
function(cann_library name folder source)
  add_library(${name} SHARED ${source})
  set_target_properties(${name} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${folder})
  target_include_directories(${name} PRIVATE include .)
  target_link_libraries(${name} PUBLIC ${ARGN})
  add_dependencies(test_aclnn ${name})
endfunction()
cann_library(acl_rt ${home}/lib64 cann/runtime.cpp)
cann_library(nnopbase ${home}/lib64 cann/objects.cpp acl_rt)
target_link_libraries(nnopbase PRIVATE opvet_tensor)
cann_library(opapi_math ${home}/lib64 cann/operators.cpp nnopbase)
cann_library(acl_op_compiler ${home}/lib64 cann/single_operators.cpp nnopbase)
cann_library(cust_opapi ${package}/lib vendor/custom.cpp opapi_math)
# As many real packages do, it also reaches the built-in operators.
target_link_options(cust_opapi PRIVATE LINKER:--no-as-needed)

configure_file(include/aclnnop/aclnn_math.h ${home}/include/aclnnop/aclnn_math.h COPYONLY)
configure_file(vendor/aclnn_custom.h ${package}/include/aclnn_custom.h COPYONLY)
configure_file(cann/ops-info.json
  ${home}/opp/built-in/op_impl/ai_core/tbe/config/ascend910b/aic-ascend910b-ops-info-math.json COPYONLY)
