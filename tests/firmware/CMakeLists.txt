# The whole core, used or not, with no start-up files and no stubs for system calls. The C library's
# heap and files need those stubs, so even an indirect use of them fails to link.
add_executable(firmware main.c)
target_link_libraries(firmware PRIVATE midge_internal)
target_link_options(firmware PRIVATE -nostartfiles LINKER:--entry=main)
