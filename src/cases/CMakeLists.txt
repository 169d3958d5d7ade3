opvet_module(cases USES tensor LINKS ${CSV_LIBRARY} pugixml::pugixml yaml-cpp)
