find_package(Iconv REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(file_formats REQUIRED IMPORTED_TARGET
  GraphicsMagick jansson>=2.11 libzip samplerate sndfile stb zlib)
pkg_check_modules(yaml REQUIRED IMPORTED_TARGET yaml-0.1)
find_library(csv_library csv REQUIRED) # libcsv has no file for pkg-config.
find_path(csv_headers csv.h REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_executable(midge_cli ${sources})
target_include_directories(midge_cli PRIVATE .)
target_compile_definitions(midge_cli PRIVATE _POSIX_C_SOURCE=200809L _FILE_OFFSET_BITS=64)
target_link_libraries(midge_cli PRIVATE
  midge_codegen midge_generate_objects midge_host midge_internal Iconv::Iconv PkgConfig::file_formats)
target_link_libraries(midge_cli PRIVATE PkgConfig::yaml ${csv_library})
target_include_directories(midge_cli SYSTEM PRIVATE ${csv_headers})
set_target_properties(midge_cli PROPERTIES
  OUTPUT_NAME midge
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
