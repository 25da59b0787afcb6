// The names of files: making them, and listing those in a folder.

#ifndef MIDGE_CLI_PATHS_H
#define MIDGE_CLI_PATHS_H

#include "status.h"

// The path of a file in a folder, to be freed.
char *paths_join(const char *folder, const char *name);

// The part of a path after its last slash.
const char *paths_last_name(const char *path);

// The files that a command line names, with each folder replaced by the files in and below it.
typedef struct path_list {
    char **paths;
    size_t count;
    bool has_folder;
} path_list;

// `list` must be zeroed. A folder's files are sorted by path, and hidden files and pipes are
// skipped. A folder that cannot be read is reported, and the rest are still listed.
cli_status paths_gather(char *const *words, size_t count, path_list *list);

// Appends the files in and below a folder, as paths_gather does. It may have none.
cli_status paths_add_tree(const char *folder, path_list *list);

// Lists what a folder itself holds, sorted. Unlike paths_gather, it follows links to folders.
cli_status paths_list_folder(const char *path, path_list *folders, path_list *files);

void paths_free(path_list *list);

#endif
