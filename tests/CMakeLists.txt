if(CMAKE_SYSTEM_NAME STREQUAL "Generic")
  add_subdirectory(firmware)
  return()
endif()

if(UNIX)
  add_subdirectory(kernels)
  add_executable(run_model emulated/run_model.c)
  target_link_libraries(run_model PRIVATE midge_internal)
  if(CMAKE_CROSSCOMPILING) # The rest needs a cmocka for the other machine.
    return()
  endif()
endif()

find_package(PkgConfig REQUIRED)
pkg_check_modules(cmocka REQUIRED IMPORTED_TARGET cmocka)

file(GLOB unit_tests CONFIGURE_DEPENDS unit/test_*.c)
foreach(source IN LISTS unit_tests)
  cmake_path(GET source STEM name)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE midge_internal PkgConfig::cmocka)
  add_test(NAME ${name} COMMAND ${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  # Only to end a hang.
  set_tests_properties(${name} PROPERTIES TIMEOUT 600)
endforeach()
