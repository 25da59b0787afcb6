# The library for text generation, which uses Midge through its public API alone.

file(GLOB sources CONFIGURE_DEPENDS *.c)

# The command, the extension and the fuzzer link this, beside midge_internal.
add_library(midge_generate_objects OBJECT ${sources})
target_include_directories(midge_generate_objects PUBLIC include ../include)
if(WIN32)
  if(BUILD_SHARED_LIBS)
    target_compile_definitions(midge_generate_objects PRIVATE MIDGE_BUILDING_DLL)
  endif()
else()
  set_target_properties(midge_generate_objects PROPERTIES POSITION_INDEPENDENT_CODE ON)
endif()

# What users link: static, or shared under BUILD_SHARED_LIBS.
add_library(midge_generate $<TARGET_OBJECTS:midge_generate_objects>)
add_library(midge::generate ALIAS midge_generate)
target_include_directories(midge_generate
  PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_link_libraries(midge_generate PUBLIC midge PRIVATE m)
set_target_properties(midge_generate PROPERTIES
  EXPORT_NAME generate
  VERSION ${PROJECT_VERSION}
  SOVERSION 0
  INSTALL_RPATH $ORIGIN
  ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
