find_package(Iconv REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(file_formats REQUIRED IMPORTED_TARGET
  jansson>=2.11 libexif libzip samplerate sndfile stb)

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(midge_cli ${sources})
target_compile_definitions(midge_cli PRIVATE _POSIX_C_SOURCE=200809L)
target_link_libraries(midge_cli PRIVATE
  midge_codegen midge_host midge_internal Iconv::Iconv PkgConfig::file_formats)
set_target_properties(midge_cli PROPERTIES
  OUTPUT_NAME midge
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
