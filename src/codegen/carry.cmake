# Writes carried.c, with the tables that carried.h declares. FILES are the sources to carry, and
# OBJECTS are what the C files among them compile to.

# Sets `defined` and `used` to the symbols of Midge that a C file's object has.
function(read_symbols name)
  list(FILTER OBJECTS INCLUDE REGEX "/${name}\\.o(bj)?$")
  execute_process(COMMAND ${NM} -g -P ${OBJECTS} OUTPUT_VARIABLE listing COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX MATCHALL "(^|\n)_?midge_[a-z0-9_]+ [A-Z]" defined "${listing}")
  set(used ${defined})
  list(FILTER used INCLUDE REGEX "U$")
  list(FILTER defined EXCLUDE REGEX "U$")
  foreach(symbols IN ITEMS defined used)
    string(REGEX MATCHALL "midge_[a-z0-9_]+" names "${${symbols}}")
    set(${symbols} ${names} PARENT_SCOPE)
  endforeach()
endfunction()

# First: each file's text, and the position of the file that has each path and each symbol.
set(count 0)
foreach(path IN LISTS FILES)
  file(RELATIVE_PATH name ${ROOT} ${path})
  string(REGEX MATCH "/(.*)" name ${name})
  set(name ${CMAKE_MATCH_1})
  set(name_${count} ${name})
  set(owner_of_${name} ${count})

  file(READ ${path} text)
  string(HEX "${text}" bytes)
  string(REGEX REPLACE ".." "0x\\0," bytes ${bytes})
  string(APPEND texts "static const char text_${count}[] = {${bytes}0};\n")

  string(REGEX MATCHALL "#include \"[^\"]+" needs_${count} "${text}")
  list(TRANSFORM needs_${count} REPLACE "#include \"" "")
  if(name MATCHES "\\.c$")
    read_symbols(${name})
    list(APPEND needs_${count} ${used})
    foreach(symbol IN LISTS defined)
      set(owner_of_${symbol} ${count})
    endforeach()
  else()
    string(REGEX MATCHALL "midge_step_[a-z0-9_]+" mentions_${count} "${text}")
    list(REMOVE_DUPLICATES mentions_${count})
  endif()
  math(EXPR count "${count} + 1")
endforeach()

# Then: what each file needs, as positions.
math(EXPR last "${count} - 1")
foreach(i RANGE ${last})
  set(positions "")
  foreach(need IN LISTS needs_${i})
    if(NOT DEFINED owner_of_${need})
      message(FATAL_ERROR "${name_${i}} needs ${need}, which midge compile does not carry")
    endif()
    string(APPEND positions "${owner_of_${need}}, ")
  endforeach()
  string(APPEND sources "    {\"${name_${i}}\", text_${i}, (const short[]){${positions}-1}},\n")

  foreach(symbol IN LISTS mentions_${i})
    if(DEFINED owner_of_${symbol})
      string(REGEX REPLACE "^midge_step_(.*)" "\\1" kind ${symbol})
      string(APPEND kinds "    {\"${kind}\", ${i}, ${owner_of_${symbol}}},\n")
    endif()
  endforeach()
endforeach()

string(SHA256 digest "${texts}")
string(SUBSTRING ${digest} 0 15 digest)
file(WRITE carried.c "#include \"codegen/carried.h\"

${texts}
const midge_source midge_sources[] = {\n${sources}};
const size_t midge_source_count = ${count};
const char midge_sources_digest[] = \"0x${digest}\";
const midge_kind_sources midge_carried_kinds[] = {\n${kinds}    {NULL},\n};\n")
