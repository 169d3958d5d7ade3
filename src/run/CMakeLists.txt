opvet_module(run USES inputs columns target_table HOT probes/values.cpp)
