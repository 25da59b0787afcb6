# The npm package.

set(MIDGE_NPM_FOLDER ${PROJECT_BINARY_DIR}/package CACHE PATH "Where the npm package goes")

add_executable(midge_wasm bindings.c)
target_link_libraries(midge_wasm PRIVATE midge)
target_link_options(midge_wasm PRIVATE -mexec-model=reactor LINKER:--strip-all,--compress-relocations)
set_target_properties(midge_wasm PROPERTIES
  OUTPUT_NAME midge
  SUFFIX .wasm
  RUNTIME_OUTPUT_DIRECTORY ${MIDGE_NPM_FOLDER})

configure_file(package.json.in ${MIDGE_NPM_FOLDER}/package.json @ONLY)
configure_file(../docs/javascript.md ${MIDGE_NPM_FOLDER}/README.md COPYONLY)
foreach(file IN ITEMS midge.mjs ../LICENSE ../NOTICE)
  configure_file(${file} ${MIDGE_NPM_FOLDER}/ COPYONLY)
endforeach()
