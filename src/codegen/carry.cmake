# Writes carried.c, which has the text of FILES as midge_sources, and a digest of them all.
set(texts "#include \"codegen/sources.h\"\n\n")
set(count 0)
foreach(path IN LISTS FILES)
  file(READ ${path} text)
  string(HEX "${text}" bytes)
  string(REGEX REPLACE ".." "0x\\0," bytes ${bytes})
  file(RELATIVE_PATH name ${ROOT} ${path})
  string(REGEX MATCH "/(.*)" name ${name})
  string(APPEND texts "static const char text_${count}[] = {${bytes}0};\n")
  string(APPEND table "    {\"${CMAKE_MATCH_1}\", text_${count}},\n")
  math(EXPR count "${count} + 1")
endforeach()
string(SHA256 digest "${texts}")
string(SUBSTRING ${digest} 0 15 digest)
file(WRITE carried.c "${texts}
const midge_source midge_sources[] = {\n${table}};
const size_t midge_source_count = ${count};
const char midge_sources_digest[] = \"0x${digest}\";\n")
