# `peak` measures all that this processor has. `peak_avx2` is for MIDGE_INSTRUCTION_SET=avx2.
add_executable(peak EXCLUDE_FROM_ALL peak.c)
target_compile_options(peak PRIVATE -march=native)
target_link_libraries(peak PRIVATE midge_internal)

add_executable(bandwidth EXCLUDE_FROM_ALL bandwidth.c)
target_compile_options(bandwidth PRIVATE -march=native)
target_link_libraries(bandwidth PRIVATE midge_internal)

if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  add_executable(peak_avx2 EXCLUDE_FROM_ALL peak.c)
  target_compile_options(peak_avx2 PRIVATE -mavx2 -mfma)
  target_link_libraries(peak_avx2 PRIVATE midge_internal)
  add_dependencies(peak peak_avx2)
endif()

if(TARGET LiteRt)
  add_executable(overhead_steps EXCLUDE_FROM_ALL overhead/steps.c)
  target_link_libraries(overhead_steps PRIVATE LiteRt midge)
endif()
