# The harness does without cmocka, so that a cross compiler alone can build it.
file(GLOB checks CONFIGURE_DEPENDS *.c)
add_executable(test_kernels ${checks})
target_include_directories(test_kernels PRIVATE ../unit)
target_link_libraries(test_kernels PRIVATE midge_internal)
if(WASI)
  target_compile_definitions(test_kernels PRIVATE _WASI_EMULATED_PROCESS_CLOCKS)
  target_link_libraries(test_kernels PRIVATE wasi-emulated-process-clocks)
endif()
add_test(NAME test_kernels COMMAND test_kernels)
set_tests_properties(test_kernels PROPERTIES TIMEOUT 600)

# AVX-512 VNNI has the instructions of AVX-VNNI in another encoding, so it can run the same source.
if(MIDGE_COMPILER_HAS_AVX512_VNNI)
  set(twins ${PROJECT_SOURCE_DIR}/src/kernels/avx2/q8_vnni.c
    ${PROJECT_SOURCE_DIR}/src/kernels/avx2/q8_vnni_wide.c)
  target_sources(test_kernels PRIVATE ${twins})
  target_compile_definitions(test_kernels PRIVATE HAS_EVEX_TWINS)
  set_source_files_properties(${twins} PROPERTIES
    COMPILE_OPTIONS "${MIDGE_AVX2_OPTIONS};-mavx512vl;-mavx512vnni"
    COMPILE_DEFINITIONS "midge_q8_avxvnni=q8_evex;midge_q8_avxvnni_wide=q8_evex_wide")
endif()

if(MIDGE_COMPILER_HAS_AMX)
  target_sources(test_kernels PRIVATE ../emulated/amx.c)
  target_compile_definitions(test_kernels PRIVATE HAS_AMX_EMULATOR)
endif()
