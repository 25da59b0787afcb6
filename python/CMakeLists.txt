find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)

set(package ${PROJECT_BINARY_DIR}/python/midge)

file(GLOB extension_sources CONFIGURE_DEPENDS extension/*.c)
Python_add_library(midge_python MODULE ${extension_sources})
target_link_libraries(midge_python PRIVATE midge_generate_objects midge_host midge_internal)
target_compile_definitions(midge_python PRIVATE Py_LIMITED_API=0x030B0000)
# Python's slot tables hold functions as void *, which POSIX allows and ISO C does not.
target_compile_options(midge_python PRIVATE -Wno-pedantic)
if(NOT APPLE)
  # The process may have another copy of Midge, whose functions must not replace this one's.
  target_link_options(midge_python PRIVATE LINKER:-Bsymbolic)
endif()
set_target_properties(midge_python PROPERTIES
  OUTPUT_NAME _native
  SUFFIX .abi3.so
  LIBRARY_OUTPUT_DIRECTORY ${package})

if(SKBUILD)
  install(TARGETS midge_python LIBRARY DESTINATION midge COMPONENT python)
  install(FILES ../packaging/midge-chat.1
    DESTINATION ${SKBUILD_DATA_DIR}/share/man/man1 COMPONENT python)
  install(FILES ../packaging/chat-completion.bash RENAME midge-chat
    DESTINATION ${SKBUILD_DATA_DIR}/share/bash-completion/completions COMPONENT python)
  if(MIDGE_BUILD_CLI)
    install(TARGETS midge_cli RUNTIME DESTINATION midge/bin COMPONENT python)
    install(PROGRAMS ../packaging/launcher.py RENAME midge
      DESTINATION ${SKBUILD_SCRIPTS_DIR} COMPONENT python)
    install(FILES ../packaging/completion.bash RENAME midge
      DESTINATION ${SKBUILD_DATA_DIR}/share/bash-completion/completions COMPONENT python)
  endif()
else()
  # Symbolic links to the sources make the package in the build folder importable and always
  # current.
  file(GLOB modules CONFIGURE_DEPENDS midge/*.py midge/_*)
  list(FILTER modules EXCLUDE REGEX "__pycache__")
  file(MAKE_DIRECTORY ${package})
  foreach(module IN LISTS modules)
    cmake_path(GET module FILENAME name)
    file(CREATE_LINK ${module} ${package}/${name} SYMBOLIC)
  endforeach()
endif()
