add_executable(classify classify.c)
target_link_libraries(classify PRIVATE midge::midge)

add_executable(plugin plugin.c)
target_link_libraries(plugin PRIVATE midge::midge)

add_executable(test_moving_median custom_operator/test_moving_median.c custom_operator/moving_median.c)
target_link_libraries(test_moving_median PRIVATE midge::midge)

# For `midge --custom-operators`. It links nothing of Midge's.
add_library(moving_median MODULE custom_operator/moving_median.c)
target_include_directories(moving_median PRIVATE ${PROJECT_SOURCE_DIR}/include)

if(WIN32)
  enable_language(RC)
  target_sources(classify PRIVATE windows/manifest.rc)
  # Windows looks for a DLL beside the program.
  set_target_properties(classify PROPERTIES RUNTIME_OUTPUT_DIRECTORY $<TARGET_FILE_DIR:midge>)
endif()

add_executable(generate generate.c)
target_link_libraries(generate PRIVATE midge::generate)
