opvet_module(tensor USES base LINKS PkgConfig::hwy PkgConfig::zip PkgConfig::deflate simdjson::simdjson
             HOT tensor.cpp guarded.cpp convert.cpp half.cpp small_float.cpp statistics.cpp
                 statistics_kernel.cpp)
