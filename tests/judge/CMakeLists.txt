opvet_test(judge opvet_judge PkgConfig::hwy)
# Their references run on millions of terms.
set_source_files_properties(gross_faults_test.cpp slope_floor_test.cpp PROPERTIES COMPILE_OPTIONS -O2 SKIP_PRECOMPILE_HEADERS ON
                            SKIP_UNITY_BUILD_INCLUSION ON)
