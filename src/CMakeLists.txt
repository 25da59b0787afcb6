file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/src/codegen/[^/]*$")

if(WIN32)
  list(FILTER sources EXCLUDE REGEX "/os/(posix|wasi)\\.c$")
elseif(WASI)
  list(FILTER sources EXCLUDE REGEX "/os/(posix|windows)\\.c$")
else()
  list(FILTER sources EXCLUDE REGEX "/os/(wasi|windows)\\.c$")
endif()

# CMake calls a machine without an operating system "Generic".
if(CMAKE_SYSTEM_NAME STREQUAL "Generic")
  file(STRINGS firmware.txt listed REGEX "^[^#]")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS firmware.txt)
  list(TRANSFORM listed REPLACE "/$" "/*.c")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${listed})
  set(system_libraries m)
elseif(WASI)
  set(system_libraries m)
elseif(NOT WIN32)
  find_package(Threads REQUIRED)
  set(system_libraries m Threads::Threads ${CMAKE_DL_LIBS})
  set(CMAKE_POSITION_INDEPENDENT_CODE ON)
endif()

# Gives FILES their OPTIONS if the compiler and its assembler have the intrinsic that CALL uses on a
# VECTOR named v. Otherwise it leaves those files out, and defines MIDGE_WITHOUT_<name> for
# kernels.c and any other USERS.
include(CheckCSourceCompiles)
function(add_newer_kernels name)
  cmake_parse_arguments(PARSE_ARGV 1 own "" "HEADER;VECTOR;CALL" "FILES;USERS;OPTIONS")
  set(flags ${own_OPTIONS})
  list(FILTER flags EXCLUDE REGEX "^\\$<") # A check cannot evaluate generator expressions.
  list(JOIN flags " " CMAKE_REQUIRED_FLAGS)
  check_c_source_compiles("#include <${own_HEADER}>
    ${own_VECTOR} v;
    int main(void) { v = ${own_CALL}; return 0; }" MIDGE_COMPILER_HAS_${name})
  if(MIDGE_COMPILER_HAS_${name})
    set_property(SOURCE ${own_FILES} PROPERTY COMPILE_OPTIONS ${own_OPTIONS})
  else()
    set_property(SOURCE ${own_FILES} PROPERTY HEADER_FILE_ONLY ON)
    set_property(SOURCE kernels/kernels.c ${own_USERS}
      APPEND PROPERTY COMPILE_DEFINITIONS MIDGE_WITHOUT_${name})
  endif()
endfunction()

# Gives options to the files of an instruction set's folder, except those named like q8_dot.c, which
# need newer instructions.
function(set_kernel_options folder)
  file(GLOB files CONFIGURE_DEPENDS kernels/${folder}/*.c)
  list(FILTER files EXCLUDE REGEX "/q8_[^/]*$")
  set_property(SOURCE ${files} PROPERTY COMPILE_OPTIONS ${ARGN})
endfunction()

# Only a kernel's own file may use its instructions, since the choice is made at run time.
include(CheckSymbolExists)
check_symbol_exists(__x86_64__ "" MIDGE_X86_64)
if(MIDGE_X86_64)
  set(avx2 -mavx2 -mfma)
  # On Windows, GCC spills 32 and 64 bytes to slots that it aligns only to 16 (its bug 54412).
  if(WIN32 AND CMAKE_C_COMPILER_ID STREQUAL "GNU")
    list(APPEND avx2 -Wa,-muse-unaligned-vector-move)
  endif()
  set(MIDGE_AVX2_OPTIONS ${avx2} PARENT_SCOPE)
  set(avx512 ${avx2} -mavx512f -mavx512bw -mavx512dq -mavx512vl)
  set_kernel_options(avx2 ${avx2})
  add_newer_kernels(AVX_VNNI
    FILES kernels/avx2/q8_vnni.c kernels/avx2/q8_vnni_wide.c OPTIONS ${avx2} -mavxvnni
    HEADER immintrin.h VECTOR __m256i CALL "_mm256_dpbusd_epi32(v, v, v)")
  set_kernel_options(avx512 ${avx512})
  add_newer_kernels(AVX512_VNNI
    FILES kernels/avx512/q8_vnni.c kernels/avx512/q8_vnni_wide.c OPTIONS ${avx512} -mavx512vnni
    HEADER immintrin.h VECTOR __m512i CALL "_mm512_dpbusd_epi32(v, v, v)")
  if(NOT CMAKE_SYSTEM_NAME STREQUAL "Linux") # Midge knows no other system's rules for AMX.
    set(MIDGE_COMPILER_HAS_AMX OFF CACHE INTERNAL "")
  endif()
  add_newer_kernels(AMX
    FILES kernels/avx512/q8_amx.c USERS kernels/avx512/q8_vnni.c os/cpu.c
    OPTIONS ${avx512} -mamx-tile -mamx-int8
    HEADER immintrin.h VECTOR __m512i CALL "(_tile_release(), v)")
else()
  list(FILTER sources EXCLUDE REGEX "/kernels/avx[^/]*/")
endif()

check_symbol_exists(__aarch64__ "" MIDGE_AARCH64)
check_symbol_exists(MIDGE_HAS_NEON_KERNELS ${CMAKE_CURRENT_SOURCE_DIR}/base/cpu_features.h MIDGE_NEON)
# GCC's first scheduling pass hoists loads until the sums have to be spilled.
set(neon $<$<C_COMPILER_ID:GNU>:-fno-schedule-insns>)
if(MIDGE_AARCH64)
  add_newer_kernels(NEON_DOT
    FILES kernels/neon/q8_dot.c OPTIONS ${neon} -march=armv8.2-a+dotprod
    HEADER arm_neon.h VECTOR int32x4_t CALL "vdotq_s32(v, (int8x16_t)v, (int8x16_t)v)")
  add_newer_kernels(NEON_I8MM
    FILES kernels/neon/q8_i8mm.c OPTIONS ${neon} -march=armv8.2-a+dotprod+i8mm
    HEADER arm_neon.h VECTOR int32x4_t CALL "vmmlaq_s32(v, (int8x16_t)v, (int8x16_t)v)")
elseif(MIDGE_NEON)
  list(APPEND neon -march=armv7-a -mfpu=neon)
  list(FILTER sources EXCLUDE REGEX "/kernels/neon/q8_")
else()
  list(FILTER sources EXCLUDE REGEX "/kernels/neon/")
endif()
set_kernel_options(neon ${neon})

# The rest of a WebAssembly build is optimised for size, since every user downloads it. So it also
# leaves out the back end for microcontrollers.
check_symbol_exists(__wasm_simd128__ "" MIDGE_SIMD128)
if(MIDGE_SIMD128)
  list(FILTER sources EXCLUDE REGEX "/kernels/portable/")
else()
  list(FILTER sources EXCLUDE REGEX "/kernels/simd128/")
endif()
if(WASI)
  set_kernel_options(simd128 -O2)
  set_kernel_options(portable -O2)
  set_property(SOURCE runtime/core/registry.c PROPERTY COMPILE_DEFINITIONS MIDGE_WITHOUT_MCU)
endif()

# Where the portable vectors share a place on the stack, GCC 12 can read one before it is written.
check_symbol_exists(__arm__ "" MIDGE_ARM)
if(MIDGE_ARM)
  set_kernel_options(portable $<$<C_COMPILER_ID:GNU>:-fstack-reuse=none>)
endif()

# base/foreign_build.h says why a Cortex-M0 needs this.
check_symbol_exists(__thumb__ "" MIDGE_THUMB)
check_symbol_exists(__thumb2__ "" MIDGE_THUMB2)
if(MIDGE_THUMB AND NOT MIDGE_THUMB2)
  add_compile_options($<$<C_COMPILER_ID:GNU>:-fno-ipa-ra>)
endif()

# The command, the extension and the tests link this, and see the headers in src/.
add_library(midge_internal OBJECT ${sources})
target_include_directories(midge_internal PUBLIC . ../include)
target_link_libraries(midge_internal PUBLIC ${system_libraries})
target_compile_options(midge_internal PRIVATE -ffunction-sections -fdata-sections)
if(WIN32 AND BUILD_SHARED_LIBS)
  target_compile_definitions(midge_internal PRIVATE MIDGE_BUILDING_DLL)
endif()
# A compiled model for WASI has no heap, so base/common.h does not take that for a hosted system.
if(WASI)
  target_compile_definitions(midge_internal PUBLIC MIDGE_HOSTED=1)
endif()
if(NOT MIDGE_MESSAGES)
  target_compile_definitions(midge_internal PUBLIC MIDGE_NO_MESSAGES)
endif()

# What users link: static, or shared under BUILD_SHARED_LIBS.
add_library(midge $<TARGET_OBJECTS:midge_internal>)
add_library(midge::midge ALIAS midge)
target_include_directories(midge PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_libraries(midge PRIVATE ${system_libraries})
set_target_properties(midge PROPERTIES
  VERSION ${PROJECT_VERSION}
  SOVERSION 0
  ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
