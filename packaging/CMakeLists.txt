# What `cmake --install` and CPack deliver. All of it can be moved to another prefix.

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(cmake_folder ${CMAKE_INSTALL_LIBDIR}/cmake/midge)
set(pkg_config_folder ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

function(install_pkg_config name description include_folder library_folder libraries)
  foreach(folder IN ITEMS include_folder library_folder)
    cmake_path(ABSOLUTE_PATH ${folder} BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX})
    cmake_path(RELATIVE_PATH ${folder} BASE_DIRECTORY ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig)
  endforeach()
  configure_file(module.pc.in ${name}.pc @ONLY)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${name}.pc DESTINATION ${pkg_config_folder})
endfunction()

# The library
install(TARGETS midge EXPORT midge INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY ../include/midge TYPE INCLUDE)
install(FILES ../CHANGELOG.md ../LICENSE ../NOTICE ../README.md ../SECURITY.md TYPE DOC)
install(DIRECTORY ../docs TYPE DOC)

set(libraries -lmidge)
set(needs_threads 0)
if(NOT BUILD_SHARED_LIBS)
  string(APPEND libraries " -lm")
  if(UNIX)
    set(needs_threads 1)
    list(TRANSFORM CMAKE_DL_LIBS PREPEND " -l" OUTPUT_VARIABLE loader)
    string(APPEND libraries " -pthread" ${loader})
  endif()
endif()
install_pkg_config(midge ${PROJECT_DESCRIPTION}
  ${CMAKE_INSTALL_INCLUDEDIR} ${CMAKE_INSTALL_LIBDIR} ${libraries})

# The library for text generation
if(TARGET midge_generate)
  install(TARGETS midge_generate EXPORT midge INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  install(DIRECTORY ../generate/include/midge TYPE INCLUDE)
  install_pkg_config(midge-generate "Text generation with language models, on Midge"
    ${CMAKE_INSTALL_INCLUDEDIR} ${CMAKE_INSTALL_LIBDIR} "-lmidge_generate ${libraries}")
endif()

# What has TensorFlow Lite's names goes in folders of its own, so that it replaces no real copy.
if(MIDGE_BUILD_COMPAT)
  set(headers ${CMAKE_INSTALL_INCLUDEDIR}/midge/compat)
  set(binaries ${CMAKE_INSTALL_LIBDIR}/midge)
  install(TARGETS tensorflowlite_c LiteRt EXPORT midge
    LIBRARY DESTINATION ${binaries} INCLUDES DESTINATION ${headers})
  install(TARGETS midge_delegate)
  install(DIRECTORY ../compat/include/ ../compat/litert/include/ DESTINATION ${headers})
  install(DIRECTORY ../compat/include/tensorflow/lite/ DESTINATION ${headers}/tflite)
  install_pkg_config(midge-tflite "TensorFlow Lite's C and C++ APIs, on Midge"
    ${headers} ${binaries} "-Wl,-rpath,\${libdir} -ltensorflowlite_c")
  install_pkg_config(midge-litert "LiteRT's CompiledModel API, on Midge"
    ${headers} ${binaries} "-Wl,-rpath,\${libdir} -lLiteRt")
  add_library(midge::tensorflowlite_c ALIAS tensorflowlite_c)
  add_library(midge::LiteRt ALIAS LiteRt)
endif()

install(EXPORT midge NAMESPACE midge:: FILE midge-targets.cmake DESTINATION ${cmake_folder})
configure_file(midge-config.cmake.in midge-config.cmake @ONLY)
# Whatever is public stays working, so any later release will do.
write_basic_package_version_file(midge-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES
  ${CMAKE_CURRENT_BINARY_DIR}/midge-config.cmake
  ${CMAKE_CURRENT_BINARY_DIR}/midge-config-version.cmake
  DESTINATION ${cmake_folder})

# The command
if(MIDGE_BUILD_CLI)
  install(TARGETS midge_cli)
  install(FILES completion.bash
    DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME midge)
endif()
if(MIDGE_BUILD_CLI AND NOT CMAKE_CROSSCOMPILING)
  add_custom_command(OUTPUT midge.1
    COMMAND ${CMAKE_COMMAND} -DMIDGE=$<TARGET_FILE:midge_cli> -DVERSION=${PROJECT_VERSION}
      -P ${CMAKE_CURRENT_SOURCE_DIR}/man_page.cmake
    DEPENDS midge_cli man_page.cmake midge.1.in
    VERBATIM)
  add_custom_target(man_page ALL DEPENDS midge.1)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/midge.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
endif()

# The .deb
if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_PACKAGE_CONTACT "The Midge project")
  set(CPACK_PACKAGE_DESCRIPTION "The library, its headers and the midge command.")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION science)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  include(CPack)
endif()
