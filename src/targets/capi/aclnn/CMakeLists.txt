opvet_module(aclnn_target USES capi_target)
target_include_directories(opvet_aclnn_target PRIVATE ${PROJECT_SOURCE_DIR}/sim/host/include)
