// A progress bar on standard error, if that is a terminal.

#ifndef MIDGE_CLI_PROGRESS_H
#define MIDGE_CLI_PROGRESS_H

#include <stddef.h>

void progress_show(size_t done, size_t total);

// Call it before printing anything else.
void progress_hide(void);

#endif
