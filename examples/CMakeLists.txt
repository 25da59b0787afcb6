add_executable(classify classify.c)
target_link_libraries(classify PRIVATE midge::midge)

if(WIN32)
  enable_language(RC)
  target_sources(classify PRIVATE windows/manifest.rc)
  # Windows looks for a DLL beside the program.
  set_target_properties(classify PROPERTIES RUNTIME_OUTPUT_DIRECTORY $<TARGET_FILE_DIR:midge>)
endif()
