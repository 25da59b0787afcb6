#include "compile/folder.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "os/os.h"
#include "paths.h"
#include "protection.h"
#include "text.h"

typedef struct staged_file {
    struct staged_file *older;
    char *path;
    char temporary[];
} staged_file;

// The folder being written. Running out of memory exits, so folder_abandon needs this to clean up.
static cli_folder *unfinished;

// Also blocks SIGHUP, SIGINT and SIGTERM while a folder is unfinished, since they would leave
// temporary files behind. The library's threads never receive signals.
static void set_unfinished(cli_folder *folder) {
    sigset_t endings;
    sigemptyset(&endings);
    sigaddset(&endings, SIGHUP);
    sigaddset(&endings, SIGINT);
    sigaddset(&endings, SIGTERM);
    unfinished = folder;
    pthread_sigmask(folder ? SIG_BLOCK : SIG_UNBLOCK, &endings, NULL);
}

void folder_abandon(void) {
    if (unfinished)
        (void)folder_finish(unfinished, MIDGE_ERROR_MEMORY, NULL);
}

static midge_status cannot(const char *action, const char *path, midge_error *error) {
    const char *reason = strerror(errno);
    return midge_fail(error, MIDGE_ERROR_SYSTEM, "cannot %s %.*s: %s", action,
                      MIDGE_PATH_IN_MESSAGE, path, reason);
}

midge_status folder_make(const char *path, midge_error *error) {
    const size_t length = path ? strlen(path) : 0;
    char *prefix = allocate(length + 1, 1);
    midge_status status = MIDGE_OK;
    for (size_t i = 0; i < length && status == MIDGE_OK; i++) {
        prefix[i] = path[i];
        const bool ends_name = path[i + 1] == '/' || i + 1 == length;
        if (ends_name && mkdir(prefix, 0777) != 0 && errno != EEXIST)
            status = cannot("make the directory", prefix, error);
    }
    free(prefix);
    return status;
}

static midge_status end_file(cli_folder *folder, midge_error *error) {
    FILE *stream = folder->stream;
    folder->stream = NULL;
    const bool has_failed = stream && ferror(stream);
    if (stream && (fclose(stream) != 0 || has_failed))
        return cannot("write", folder->newest->path, error);
    return MIDGE_OK;
}

// Why a file may not be written there, or NULL.
static const char *find_obstacle(const char *path) {
    // A rename would fail on a folder, and would replace a device or a link instead of writing to
    // it.
    struct stat old;
    if (lstat(path, &old) == 0 && !S_ISREG(old.st_mode))
        return "it exists, and is not a regular file";
    return protection_covers(path) ? "that would replace a file that is read" : NULL;
}

FILE *folder_add(cli_folder *folder, const char *name, midge_error *error) {
    enum { SUFFIX_ROOM = 32 };
    if (folder->newest ? end_file(folder, error) : folder_make(folder->path, error))
        return NULL;
    char *path = folder->path ? paths_join(folder->path, name) : text_copy(name);
    const char *obstacle = find_obstacle(path);
    if (obstacle) {
        (void)midge_fail(error, MIDGE_ERROR_SYSTEM, "cannot write %.*s: %s", MIDGE_PATH_IN_MESSAGE,
                         path, obstacle);
        free(path);
        return NULL;
    }
    const size_t size = strlen(path) + SUFFIX_ROOM;
    staged_file *file = allocate(sizeof *file + size, 1);
    file->older = folder->newest;
    file->path = path;
    snprintf(file->temporary, size, "%s.%ld.tmp", path, (long)getpid());
    folder->newest = file;
    set_unfinished(folder);
    folder->stream = fopen(file->temporary, "wbx");
    if (!folder->stream)
        (void)cannot("write", path, error);
    return folder->stream;
}

midge_status folder_finish(cli_folder *folder, midge_status status, midge_error *error) {
    const midge_status ending = end_file(folder, status == MIDGE_OK ? error : NULL);
    status = status == MIDGE_OK ? ending : status;
    for (staged_file *file; (file = folder->newest); free(file)) {
        if (status == MIDGE_OK && rename(file->temporary, file->path) != 0)
            status = cannot("write", file->path, error);
        if (status != MIDGE_OK)
            remove(file->temporary);
        folder->newest = file->older;
        free(file->path);
    }
    set_unfinished(NULL);
    return status;
}

cli_status folder_write_file(const char *path, void (*write)(FILE *stream, const void *subject),
                             const void *subject) {
    cli_folder folder = {NULL};
    midge_error error;
    FILE *stream = folder_add(&folder, path, &error);
    if (stream)
        write(stream, subject);
    return folder_finish(&folder, stream ? MIDGE_OK : MIDGE_ERROR_SYSTEM, &error)
               ? fail_with(&error)
               : CLI_OK;
}
