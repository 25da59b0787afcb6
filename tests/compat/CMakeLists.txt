add_library(small_delegate MODULE small_delegate.c)
target_include_directories(small_delegate PRIVATE ${PROJECT_SOURCE_DIR}/compat/include)
target_link_libraries(small_delegate PRIVATE m)

# LD_LIBRARY_PATH goes before its own path to the library.
add_executable(client client.c)
target_link_libraries(client PRIVATE tensorflowlite_c ${CMAKE_DL_LIBS})
target_link_options(client PRIVATE LINKER:--enable-new-dtags)

add_executable(test_c_api test_c_api.c)
target_include_directories(test_c_api PRIVATE ../unit)
target_compile_definitions(test_c_api PRIVATE "SMALL_DELEGATE=\"$<TARGET_FILE:small_delegate>\"")
target_link_libraries(test_c_api PRIVATE tensorflowlite_c PkgConfig::cmocka)
add_test(NAME test_c_api COMMAND test_c_api WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
