add_executable(peak EXCLUDE_FROM_ALL peak.c)
target_compile_options(peak PRIVATE -march=native)
target_link_libraries(peak PRIVATE midge_internal)
