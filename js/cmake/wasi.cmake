# The toolchain for WebAssembly: Debian's Clang and wasi-libc.
list(APPEND CMAKE_MODULE_PATH ${CMAKE_CURRENT_LIST_DIR})
set(CMAKE_SYSTEM_NAME WASI)
set(CMAKE_SYSTEM_PROCESSOR wasm32)
# Clang prefers the target's new name, wasip1, but Debian's wasi-libc lies under the old one.
set(CMAKE_C_COMPILER clang-22 -Wno-deprecated)
set(CMAKE_C_COMPILER_TARGET wasm32-wasi)
set(CMAKE_EXECUTABLE_SUFFIX_C .wasm)
# With the stack first, an overflow traps and cannot overwrite data.
set(CMAKE_EXE_LINKER_FLAGS_INIT "-Wl,-z,stack-size=1048576,--stack-first")
