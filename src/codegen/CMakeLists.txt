cmake_path(GET CMAKE_CURRENT_SOURCE_DIR PARENT_PATH root)
file(GLOB_RECURSE carried CONFIGURE_DEPENDS
  ${root}/base/*.[ch] ${root}/numeric/*.[ch] ${root}/kernels/mcu/*.[ch] ${root}/steps/*.[ch])
list(FILTER carried EXCLUDE REGEX "/steps/cpu/")
foreach(name IN ITEMS custom midge operation)
  list(APPEND carried ${PROJECT_SOURCE_DIR}/include/midge/${name}.h)
endforeach()

add_custom_command(OUTPUT carried.c
  COMMAND ${CMAKE_COMMAND} "-DFILES=${carried}" -DROOT=${PROJECT_SOURCE_DIR} -P ${CMAKE_CURRENT_SOURCE_DIR}/carry.cmake
  DEPENDS ${carried} carry.cmake
  VERBATIM)

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(midge_codegen OBJECT ${sources} carried.c)
target_link_libraries(midge_codegen PRIVATE midge_internal)
