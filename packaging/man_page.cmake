# Usage: cmake -DMIDGE=PROGRAM -DVERSION=X.Y.Z -P man_page.cmake
# Writes midge.1 from the command's own help, so that the two cannot disagree.

function(read_help result)
  execute_process(COMMAND ${MIDGE} ${ARGN} --help OUTPUT_VARIABLE text COMMAND_ERROR_IS_FATAL ANY)
  set(${result} "${text}" PARENT_SCOPE)
endfunction()

read_help(overview)
string(REGEX MATCHALL "\n  [a-z]+" names "${overview}")
foreach(name IN LISTS names)
  string(STRIP "${name}" name)
  read_help(text ${name})
  string(REPLACE "\n." "\n\\&." text "${text}")
  string(REGEX REPLACE "^Usage: ([^\n]*)\n\n" ".SS \"\\1\"\n" text "${text}")
  string(REPLACE "\n\nOptions" "\n.PP\nOptions" text "${text}")
  string(REGEX REPLACE "\n +((-[a-z], )?--[^ \n]+)( ?[^ \n]*)  +" "\n.TP\n\\\\fB\\1\\\\fI\\3\\\\fR\n"
    text "${text}")
  string(REPLACE "--" "\\-\\-" text "${text}")
  string(APPEND COMMANDS "${text}")
endforeach()
string(STRIP "${COMMANDS}" COMMANDS)
configure_file(${CMAKE_CURRENT_LIST_DIR}/midge.1.in midge.1 @ONLY)
