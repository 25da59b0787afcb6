if(CMAKE_SYSTEM_NAME STREQUAL "Generic")
  add_subdirectory(firmware)
  return()
endif()

add_subdirectory(kernels)
if(WASI)
  return()
endif()
add_executable(run_model emulated/run_model.c)
target_link_libraries(run_model PRIVATE midge_internal)
if(MIDGE_COMPILER_HAS_AMX)
  add_executable(run_model_amx emulated/run_model.c emulated/amx.c emulated/with_amx.c)
  target_link_libraries(run_model_amx PRIVATE midge_internal)
  target_link_options(run_model_amx PRIVATE
    LINKER:--wrap=midge_os_cpu_features,--wrap=midge_os_enable_amx,--wrap=pthread_sigmask)
endif()
if(UNIX AND CMAKE_CROSSCOMPILING) # The rest needs a cmocka for the other machine.
  return()
endif()

file(GLOB unit_tests CONFIGURE_DEPENDS unit/test_*.c)
find_package(PkgConfig REQUIRED)
if(CMAKE_CROSSCOMPILING)
  pkg_check_modules(cmocka IMPORTED_TARGET cmocka)
else()
  pkg_check_modules(cmocka REQUIRED IMPORTED_TARGET cmocka)
endif()

# Debian has no cmocka for Windows, but its header is the same for every machine.
if(NOT cmocka_FOUND)
  message(WARNING "Without a cmocka for Windows, the unit tests are compiled but not linked.")
  configure_file(/usr/include/cmocka.h cmocka/cmocka.h COPYONLY)
  add_library(unit_tests OBJECT ${unit_tests})
  target_include_directories(unit_tests SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/cmocka)
  target_link_libraries(unit_tests PRIVATE midge_internal)
  return()
endif()

# Takes the source, and then the libraries.
function(add_cmocka_test source)
  cmake_path(GET source STEM name)
  add_executable(${name} ${source})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests/unit)
  target_link_libraries(${name} PRIVATE ${ARGN} PkgConfig::cmocka)
  add_test(NAME ${name} COMMAND ${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  # Only to end a hang.
  set_tests_properties(${name} PROPERTIES TIMEOUT 600)
endfunction()

foreach(source IN LISTS unit_tests)
  add_cmocka_test(${source} midge_internal)
endforeach()

if(MIDGE_BUILD_COMPAT)
  add_subdirectory(compat)
  if(NOT CMAKE_CROSSCOMPILING)
    add_subdirectory(release)
  endif()
  if(CMAKE_SYSTEM_NAME STREQUAL "Linux") # For its linker's --wrap.
    add_subdirectory(faults)
  endif()
endif()

if(MIDGE_BUILD_EXAMPLES AND NOT WIN32)
  add_test(NAME example_plugin COMMAND plugin)
  add_test(NAME example_custom_operator COMMAND test_moving_median)
endif()
