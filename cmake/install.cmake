# An installation is one folder that can be moved: the Python package, holding bin/, lib/, apis/ and sim/.
if(SKBUILD)
  set(home opvet)
  set(data ${SKBUILD_DATA_DIR}/)
else()
  set(home lib/opvet)
  set(data "")
  install(CODE [[
    file(MAKE_DIRECTORY "$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}/bin")
    file(CREATE_LINK ../lib/opvet/bin/opvet "$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}/bin/opvet" SYMBOLIC)
  ]])
endif()

foreach(target opvet ${shipped})
  # RPATH, unlike RUNPATH, also finds what the bundled libraries need.
  set_target_properties(${target} PROPERTIES INSTALL_RPATH "$ORIGIN:$ORIGIN/../lib")
  target_link_options(${target} PRIVATE LINKER:--disable-new-dtags)
endforeach()
install(TARGETS opvet ${shipped} RUNTIME_DEPENDENCY_SET libraries RUNTIME DESTINATION ${home}/bin
        LIBRARY DESTINATION ${home}/bin)
# Users' code shares a process with ours, and needs the machine's own runtimes, zlib and OpenSSL.
install(RUNTIME_DEPENDENCY_SET libraries DESTINATION ${home}/lib
        PRE_EXCLUDE_REGEXES "^(ld-linux.*|lib(c|m|dl|rt|pthread|z|crypto|gcc_s|stdc\\+\\+))\\.so")

install(DIRECTORY python/opvet/ apis include DESTINATION ${home} PATTERN __pycache__ EXCLUDE)
install(DIRECTORY sim/kernel DESTINATION ${home}/sim)
install(FILES sim/headers.txt sim/vendor_names.txt DESTINATION ${home}/sim)
install(DIRECTORY sim/host/include DESTINATION ${home}/sim/host)
install(FILES completions/opvet.bash DESTINATION ${data}share/bash-completion/completions RENAME opvet)
install(FILES completions/opvet.zsh DESTINATION ${data}share/zsh/site-functions RENAME _opvet)
