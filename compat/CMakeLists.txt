file(GLOB host_sources CONFIGURE_DEPENDS host/*.c)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

# The code that lets libmidge run delegates. This copy does not export TensorFlow Lite's names.
add_library(midge_host OBJECT ${host_sources})
target_include_directories(midge_host PUBLIC . include)
target_link_libraries(midge_host PRIVATE midge_internal)
target_compile_definitions(midge_host PUBLIC TFL_STATIC_LIBRARY_BUILD)
if(WIN32 AND BUILD_SHARED_LIBS)
  target_compile_definitions(midge_host PRIVATE MIDGE_BUILDING_DLL)
endif()
target_sources(midge PRIVATE $<TARGET_OBJECTS:midge_host>)

if(NOT MIDGE_BUILD_COMPAT)
  return()
endif()

# Each of these libraries contains its own copy of Midge, and exports only the names in its
# exports.map. Further arguments are more sources.
function(add_compatible_library name folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.c)
  add_library(${name} SHARED ${sources} ${ARGN})
  target_include_directories(${name} PRIVATE . PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
  target_link_libraries(${name} PRIVATE midge_internal)
  set(map ${CMAKE_CURRENT_SOURCE_DIR}/${folder}/exports.map)
  if(NOT APPLE)
    target_link_options(${name} PRIVATE LINKER:--version-script=${map},-Bsymbolic,--gc-sections)
  endif()
  set_target_properties(${name} PROPERTIES LINK_DEPENDS ${map} LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
endfunction()

add_compatible_library(tensorflowlite_c c_api ${host_sources})
# LiteRT has moved TensorFlow Lite's headers from tensorflow/lite/ to tflite/. Both paths work.
if(CMAKE_HOST_UNIX)
  file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/include)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/include/tensorflow/lite
    ${CMAKE_CURRENT_BINARY_DIR}/include/tflite SYMBOLIC)
  target_include_directories(tensorflowlite_c INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_BINARY_DIR}/include>)
endif()
add_compatible_library(midge_delegate delegate ${host_sources})
add_compatible_library(LiteRt litert)
target_include_directories(LiteRt PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/litert/include>)
