# Builds each released program twice: with today's headers, and with those that were released.
function(add_released_program name)
  cmake_parse_arguments(PARSE_ARGV 1 own "" "LIBRARY" "FILES")
  list(TRANSFORM own_FILES PREPEND 0.1.0/programs/)
  foreach(headers IN ITEMS current released)
    add_executable(${name}_${headers} 0.1.0/programs/${name}.c ${own_FILES})
    target_link_libraries(${name}_${headers} PRIVATE ${own_LIBRARY})
  endforeach()
  target_include_directories(${name}_released BEFORE PRIVATE 0.1.0/include)
endfunction()

add_released_program(readme LIBRARY midge::midge)
add_released_program(c_api LIBRARY midge::midge)
add_released_program(plugin LIBRARY midge::midge)
add_released_program(moving_median_test LIBRARY midge::midge FILES moving_median.c)
add_released_program(tflite_c_api LIBRARY tensorflowlite_c)
# The README's program was not written for the project's own warnings.
set_property(SOURCE 0.1.0/programs/readme.c
  PROPERTY COMPILE_OPTIONS -Wno-conversion -Wno-double-promotion)

# For `midge --custom-operators`.
add_library(released_operators MODULE 0.1.0/programs/moving_median.c)
target_include_directories(released_operators PRIVATE 0.1.0/include)
