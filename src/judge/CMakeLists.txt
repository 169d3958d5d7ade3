opvet_module(judge USES tensor record LINKS PkgConfig::hwy
             HOT pairs.cpp noise_kernel.cpp pass_kernel.cpp measure.cpp diagnose.cpp places.cpp noise.cpp sums.cpp pooling.cpp budget.cpp)
