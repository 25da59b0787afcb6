// The files that a command line names, with each folder replaced by the files in and below it.

#ifndef MIDGE_CLI_PATHS_H
#define MIDGE_CLI_PATHS_H

#include "status.h"

typedef struct path_list {
    char **paths;
    size_t count;
    bool has_folder;
} path_list;

// Takes a cleared list. A folder's files come in the order of their paths, without hidden ones.
// One that cannot be read is reported, and the rest are still listed.
cli_status paths_gather(char *const *words, size_t count, path_list *list);
void paths_free(path_list *list);

#endif
