cmake_minimum_required(VERSION 3.21)

file(STRINGS include/midge/midge.h version_line REGEX "^#define MIDGE_VERSION ")
string(REGEX MATCH "[0-9.]+" version "${version_line}")
project(midge VERSION ${version} LANGUAGES C)

option(MIDGE_BUILD_CLI "Build the midge command" ${PROJECT_IS_TOP_LEVEL})
option(MIDGE_BUILD_EXAMPLES "Build the examples" ${MIDGE_BUILD_CLI})
option(MIDGE_BUILD_COMPAT "Build libtensorflowlite_c and the delegate" ${MIDGE_BUILD_CLI})
option(MIDGE_BUILD_PYTHON "Build the Python extension" OFF)
option(MIDGE_BUILD_TESTS "Build the C tests" OFF)
option(MIDGE_MESSAGES "Keep the text of error messages" ON)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)

add_compile_options(
  -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Wdouble-promotion -Wvla
  -Wstrict-prototypes -Wmissing-prototypes -Wno-missing-field-initializers
  # A fused multiply-add rounds differently, and some integer results pass through floats.
  -ffp-contract=off)
# MinGW's isnan(double) has a branch for floats that is never taken, and GCC warns about it.
if(MINGW AND CMAKE_C_COMPILER_ID STREQUAL "GNU")
  add_compile_options(-Wno-float-conversion)
endif()

add_subdirectory(src)
if(NOT CMAKE_SYSTEM_NAME STREQUAL "Generic")
  add_subdirectory(compat)
endif()
if(MIDGE_BUILD_CLI)
  add_subdirectory(src/codegen)
  add_subdirectory(cli)
endif()
if(MIDGE_BUILD_EXAMPLES)
  add_subdirectory(examples)
endif()
if(MIDGE_BUILD_PYTHON)
  add_subdirectory(python)
endif()
if(MIDGE_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
  if(NOT CMAKE_CROSSCOMPILING)
    add_subdirectory(bench)
  endif()
endif()
