// A program for the linker to complete. It is never run.

#include "midge/midge.h"

int main(void) {
    return midge_version() == NULL;
}
