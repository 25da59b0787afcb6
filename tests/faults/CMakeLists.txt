# The product has no hook for faults: the linker puts heap.c between it and the C library.
add_library(faults OBJECT extensions.c heap.c models.c sweep.c)
target_include_directories(faults PRIVATE ../unit)
target_link_libraries(faults PUBLIC midge_internal PkgConfig::cmocka)
target_link_options(faults INTERFACE
  LINKER:--wrap=malloc,--wrap=calloc,--wrap=posix_memalign,--wrap=free,--wrap=pthread_create)

foreach(name IN ITEMS test_exhaustion test_growth test_tflite_exhaustion)
  add_cmocka_test(${name}.c faults midge_internal)
  target_compile_definitions(${name} PRIVATE "SMALL_DELEGATE=\"$<TARGET_FILE:small_delegate>\"")
  add_dependencies(${name} small_delegate)
endforeach()
target_link_libraries(test_exhaustion PRIVATE midge_host)
target_link_libraries(test_growth PRIVATE midge_host)

# The linker wraps nothing inside a shared library, so this takes their objects.
target_include_directories(test_tflite_exhaustion PRIVATE ../../compat ../../compat/include)
target_link_libraries(test_tflite_exhaustion PRIVATE
  $<TARGET_OBJECTS:tensorflowlite_c>
  "$<FILTER:$<TARGET_OBJECTS:midge_delegate>,INCLUDE,/delegate/[^/]*$>")
add_dependencies(test_tflite_exhaustion tensorflowlite_c midge_delegate)
