// The names of files: making them, and listing those in a folder.

#ifndef MIDGE_CLI_PATHS_H
#define MIDGE_CLI_PATHS_H

#include "status.h"

// The path of a file in a folder, to be freed.
char *paths_join(const char *folder, const char *name);

// The files that a command line names, with each folder replaced by the files in and below it.
typedef struct path_list {
    char **paths;
    size_t count;
    bool has_folder;
} path_list;

// `list` must be zeroed. A folder's files are sorted by path, and hidden files and pipes are
// skipped. A folder that cannot be read is reported, and the rest are still listed.
cli_status paths_gather(char *const *words, size_t count, path_list *list);
void paths_free(path_list *list);

#endif
