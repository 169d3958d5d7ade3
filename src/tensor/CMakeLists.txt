opvet_module(tensor USES base LINKS PkgConfig::hwy PkgConfig::zip simdjson::simdjson
             HOT tensor.cpp guarded.cpp convert.cpp half.cpp small_float.cpp statistics.cpp)
