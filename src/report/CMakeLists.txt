find_package(ZLIB REQUIRED)
opvet_module(report USES record LINKS pugixml::pugixml ZLIB::ZLIB PkgConfig::crypto)

# The report page's markup, style and scripts are compiled into the program.
set(page_parts page.html page.css data.js elements.js detail.js grid.js coverage.js dumps.js times.js main.js)
list(TRANSFORM page_parts PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/html/)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${page_parts})
list(POP_FRONT page_parts markup_file style_file)
file(READ ${markup_file} markup)
file(READ ${style_file} style)
set(script "")
foreach(part ${page_parts})
  file(READ ${part} text)
  string(APPEND script "${text}")
endforeach()
file(CONFIGURE OUTPUT html_parts.h @ONLY CONTENT [[
#pragma once
namespace opvet::page {
inline constexpr const char* kMarkup = R"part(@markup@<style>@style@</style>)part";
inline constexpr const char* kScript = R"part(<script type="module">@script@</script>)part";
}
]])
target_include_directories(opvet_report SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
