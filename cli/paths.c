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

const char *paths_last_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static void append(path_list *list, char *path) {
    list->paths = (char **)make_room((void *)list->paths, list->count, sizeof *list->paths);
    list->paths[list->count++] = path;
}

typedef int examiner(const char *path,
                     struct stat *facts); // stat follows links, and lstat does not.

static bool is_folder(const char *path, examiner *examine) {
    struct stat facts;
    return examine(path, &facts) == 0 && S_ISDIR(facts.st_mode);
}

// A path that cannot be examined counts as a file, so that reading it reports why.
static bool is_file(const char *path) {
    struct stat facts;
    return stat(path, &facts) != 0 || S_ISREG(facts.st_mode);
}

// Named pipes are passed over, since they may never get a writer.
static cli_status list_folder(const char *path, examiner *examine, path_list *folders,
                              path_list *files) {
    DIR *folder = opendir(path);
    if (!folder)
        return fail("cannot read %s: %s", path, strerror(errno));
    for (const struct dirent *entry; (entry = readdir(folder));) {
        char *below = paths_join(path, entry->d_name);
        if (entry->d_name[0] != '.' && is_folder(below, examine))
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

static void sort_from(const path_list *list, size_t first) {
    if (list->count > first)
        qsort((void *)(list->paths + first), list->count - first, sizeof *list->paths, by_path);
}

cli_status paths_list_folder(const char *path, path_list *folders, path_list *files) {
    CLI_TRY(list_folder(path, stat, folders, files));
    sort_from(folders, 0);
    sort_from(files, 0);
    return CLI_OK;
}

// Links to folders are passed over, since they can form a loop.
cli_status paths_add_tree(const char *folder, path_list *list) {
    const size_t first = list->count;
    cli_status status = CLI_OK;
    path_list folders = {0};
    append(&folders, text_copy(folder));
    for (size_t i = 0; i < folders.count; i++) {
        if (list_folder(folders.paths[i], lstat, &folders, list))
            status = CLI_FAILED;
    }
    paths_free(&folders);
    sort_from(list, first);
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
        const size_t first = list->count;
        if (paths_add_tree(words[i], list))
            status = CLI_FAILED;
        else if (list->count == first)
            status = fail("%s: the folder has no files", words[i]);
    }
    return status;
}

void paths_free(path_list *list) {
    for (size_t i = 0; i < list->count; i++)
        free(list->paths[i]);
    free((void *)list->paths);
}
