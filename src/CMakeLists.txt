file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)

# CMake calls a machine without an operating system "Generic".
if(CMAKE_SYSTEM_NAME STREQUAL "Generic")
  list(FILTER sources EXCLUDE REGEX "/os/(posix|pool)\\.c$")
  list(FILTER sources EXCLUDE REGEX "/runtime/(inspect|model|on_heap|program|store)\\.c$")
  set(system_libraries m)
else()
  find_package(Threads REQUIRED)
  set(system_libraries m Threads::Threads)
  set(CMAKE_POSITION_INDEPENDENT_CODE ON)
endif()

# The command, the extension and the tests link this, and see the headers in src/.
add_library(midge_internal OBJECT ${sources})
target_include_directories(midge_internal PUBLIC . ../include)
target_link_libraries(midge_internal PUBLIC ${system_libraries})
target_compile_options(midge_internal PRIVATE -ffunction-sections -fdata-sections)
if(NOT MIDGE_MESSAGES)
  target_compile_definitions(midge_internal PUBLIC MIDGE_NO_MESSAGES)
endif()

# What users link: static, or shared under BUILD_SHARED_LIBS.
add_library(midge $<TARGET_OBJECTS:midge_internal>)
add_library(midge::midge ALIAS midge)
target_include_directories(midge PUBLIC ../include)
target_link_libraries(midge PRIVATE ${system_libraries})
set_target_properties(midge PROPERTIES
  VERSION ${PROJECT_VERSION}
  SOVERSION 0
  ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
