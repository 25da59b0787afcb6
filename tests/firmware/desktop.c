// A board that is this machine.

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "board.h"

void board_print(const char *text) {
    fputs(text, stderr);
}

intptr_t board_open(const char *path, bool for_writing) {
    return open(path, for_writing ? O_WRONLY | O_CREAT | O_TRUNC : O_RDONLY, 0666);
}

bool board_read(intptr_t file, void *bytes, size_t count) {
    return read((int)file, bytes, count) == (ssize_t)count;
}

bool board_write(intptr_t file, const void *bytes, size_t count) {
    return write((int)file, bytes, count) == (ssize_t)count;
}
