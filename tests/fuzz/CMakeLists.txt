add_library(fuzz_subject OBJECT subject.c)
target_compile_definitions(fuzz_subject PUBLIC _DEFAULT_SOURCE)
target_link_libraries(fuzz_subject PUBLIC midge_internal)

add_executable(damage damage.c)
target_link_libraries(damage PRIVATE fuzz_subject midge_internal)

# Other builds only compile the targets, so that their warnings show.
function(add_fuzz_target name)
  if(CMAKE_C_FLAGS MATCHES "fuzzer-no-link")
    add_executable(fuzz_${name} ${name}.c ${ARGN})
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  else()
    add_library(fuzz_${name} OBJECT ${name}.c ${ARGN})
  endif()
  target_link_libraries(fuzz_${name} PRIVATE fuzz_subject midge_internal)
endfunction()

add_fuzz_target(container)
add_fuzz_target(flexbuffer)
add_fuzz_target(graph closeness.c drift.c locality.c mutate.c rewriting.c tree.c)
add_fuzz_target(metadata)
add_fuzz_target(npy)
add_fuzz_target(tflite)

target_link_libraries(fuzz_container PRIVATE midge_generate_objects)

set(cli ${PROJECT_SOURCE_DIR}/cli)
target_include_directories(fuzz_npy PRIVATE ${cli})

if(CMAKE_C_FLAGS MATCHES "fuzzer-no-link")
  target_sources(fuzz_npy PRIVATE ${cli}/input/npy.c ${cli}/progress.c ${cli}/status.c ${cli}/text.c)
  # The mutator's own coverage would mislead the search.
  set_property(SOURCE closeness.c drift.c graph.c locality.c mutate.c rewriting.c subject.c tree.c
    PROPERTY COMPILE_OPTIONS -fno-sanitize=fuzzer-no-link)
endif()
