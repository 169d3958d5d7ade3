opvet_module(dumps USES columns cases report operators
             LINKS simdjson::simdjson yaml-cpp PkgConfig::xlsxwriter ZLIB::ZLIB)
