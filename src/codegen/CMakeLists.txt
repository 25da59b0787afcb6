cmake_path(GET CMAKE_CURRENT_SOURCE_DIR PARENT_PATH root)
file(GLOB_RECURSE carried CONFIGURE_DEPENDS
  ${root}/base/*.[ch] ${root}/numeric/*.[ch] ${root}/kernels/mcu/*.[ch] ${root}/steps/*.[ch])
list(FILTER carried EXCLUDE REGEX "/steps/cpu/")
foreach(name IN ITEMS custom ethos_u midge operation)
  list(APPEND carried ${PROJECT_SOURCE_DIR}/include/midge/${name}.h)
endforeach()

# These objects are never linked. carry.cmake only reads which symbols each file defines and uses.
# They are built without optimisation, because firmware may be built that way too.
set(compiled ${carried})
list(FILTER compiled INCLUDE REGEX "\\.c$")
add_library(midge_carried OBJECT ${compiled})
target_include_directories(midge_carried PRIVATE ${root} ${PROJECT_SOURCE_DIR}/include)
target_compile_definitions(midge_carried PRIVATE
  MIDGE_NO_MESSAGES MIDGE_MCU_KERNELS=MIDGE_MCU_PORTABLE)
target_compile_options(midge_carried PRIVATE -O0 -g0 -fno-lto -w)
set_target_properties(midge_carried PROPERTIES
  EXPORT_COMPILE_COMMANDS OFF INTERPROCEDURAL_OPTIMIZATION OFF)

add_custom_command(OUTPUT carried.c
  COMMAND ${CMAKE_COMMAND} "-DFILES=${carried}" "-DOBJECTS=$<TARGET_OBJECTS:midge_carried>"
    -DNM=${CMAKE_NM} -DROOT=${PROJECT_SOURCE_DIR} -P ${CMAKE_CURRENT_SOURCE_DIR}/carry.cmake
  DEPENDS ${carried} midge_carried $<TARGET_OBJECTS:midge_carried> carry.cmake
  VERBATIM)

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(midge_codegen OBJECT ${sources} carried.c)
target_link_libraries(midge_codegen PRIVATE midge_internal)
