add_library(small_delegate MODULE small_delegate.c)
target_include_directories(small_delegate PRIVATE ${PROJECT_SOURCE_DIR}/compat/include)
target_link_libraries(small_delegate PRIVATE m)
