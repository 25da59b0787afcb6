#include "paths.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "text.h"

char *paths_join(const char *folder, const char *name) {
    const size_t length = strlen(folder), size = length + strlen(name) + sizeof "/";
    char *joined = allocate(size, 1);
    snprintf(joined, size, "%s%s%s", folder, folder[length - 1] == '/' ? "" : "/", name);
    return joined;
}

static void append(path_list *list, char *path) {
    list->paths = (char **)make_room((void *)list->paths, list->count, sizeof *list->paths);
    list->paths[list->count++] = path;
}

static bool is_folder(const char *path, int (*examine)(const char *, struct stat *)) {
    struct stat facts;
    return examine(path, &facts) == 0 && S_ISDIR(facts.st_mode);
}

// A path that cannot be examined counts as a file, so that reading it reports why.
static bool is_file(const char *path) {
    struct stat facts;
    return stat(path, &facts) != 0 || S_ISREG(facts.st_mode);
}

// Links to folders are passed over, since they can form a loop. So are named pipes, which may never
// get a writer.
static cli_status list_folder(const char *path, path_list *folders, path_list *files) {
    DIR *folder = opendir(path);
    if (!folder)
        return fail("cannot read %s: %s", path, strerror(errno));
    for (const struct dirent *entry; (entry = readdir(folder));) {
        char *below = paths_join(path, entry->d_name);
        if (entry->d_name[0] != '.' && is_folder(below, lstat))
            append(folders, below);
        else if (entry->d_name[0] != '.' && is_file(below))
            append(files, below);
        else
            free(below);
    }
    closedir(folder);
    return CLI_OK;
}

static int by_path(const void *left, const void *right) {
    return strcmp(*(char *const *)left, *(char *const *)right);
}

static cli_status list_tree(const char *root, path_list *files) {
    const size_t first = files->count;
    cli_status status = CLI_OK;
    path_list folders = {0};
    append(&folders, text_copy(root));
    for (size_t i = 0; i < folders.count; i++) {
        if (list_folder(folders.paths[i], &folders, files))
            status = CLI_FAILED;
    }
    paths_free(&folders);
    if (files->count == first)
        return status ? status : fail("%s: the folder has no files", root);
    qsort((void *)(files->paths + first), files->count - first, sizeof *files->paths, by_path);
    return status;
}

cli_status paths_gather(char *const *words, size_t count, path_list *list) {
    cli_status status = CLI_OK;
    for (size_t i = 0; i < count; i++) {
        if (!strcmp(words[i], "-") || !is_folder(words[i], stat)) {
            append(list, text_copy(words[i]));
            continue;
        }
        list->has_folder = true;
        if (list_tree(words[i], list))
            status = CLI_FAILED;
    }
    return status;
}

void paths_free(path_list *list) {
    for (size_t i = 0; i < list->count; i++)
        free(list->paths[i]);
    free((void *)list->paths);
}
