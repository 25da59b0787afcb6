add_library(small_delegate MODULE small_delegate.c)
target_include_directories(small_delegate PRIVATE ${PROJECT_SOURCE_DIR}/compat/include)
target_link_libraries(small_delegate PRIVATE m)

add_library(largest_delegate MODULE largest_delegate.c)
target_include_directories(largest_delegate PRIVATE ${PROJECT_SOURCE_DIR}/compat/include)

add_library(lazy_delegate MODULE lazy_delegate.c)
target_include_directories(lazy_delegate PRIVATE ${PROJECT_SOURCE_DIR}/compat/include)
target_link_options(lazy_delegate PRIVATE
  $<IF:$<PLATFORM_ID:Darwin>,LINKER:-undefined$<COMMA>dynamic_lookup,LINKER:-z$<COMMA>lazy>)

add_library(stable_delegate MODULE stable_delegate.c)
target_link_libraries(stable_delegate PRIVATE tensorflowlite_c)

# The same, but it does not name the library that has the opaque API.
add_library(unlinked_delegate MODULE stable_delegate.c)
target_include_directories(unlinked_delegate PRIVATE ${PROJECT_SOURCE_DIR}/compat/include)
target_link_options(unlinked_delegate PRIVATE
  $<IF:$<PLATFORM_ID:Darwin>,LINKER:-undefined$<COMMA>dynamic_lookup,LINKER:-z$<COMMA>lazy>)

# LD_LIBRARY_PATH goes before its own path to the library.
add_executable(client client.c opaque_operators.c)
target_link_libraries(client PRIVATE tensorflowlite_c ${CMAKE_DL_LIBS})
target_link_options(client PRIVATE LINKER:--enable-new-dtags)

add_executable(litert_client litert_client.c)
target_link_libraries(litert_client PRIVATE LiteRt ${CMAKE_DL_LIBS})
target_link_options(litert_client PRIVATE LINKER:--enable-new-dtags)

add_cmocka_test(test_c_api.c tensorflowlite_c)
target_compile_definitions(test_c_api PRIVATE "SMALL_DELEGATE=\"$<TARGET_FILE:small_delegate>\"")
add_dependencies(test_c_api small_delegate)
add_cmocka_test(test_opaque_api.c tensorflowlite_c)
