#define _DEFAULT_SOURCE // For flock.

#include "compile/compile_folder.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "compile/folder.h"
#include "os/os.h"
#include "paths.h"
#include "runtime/heap/inspect.h"

typedef struct {
    midge_folder base;
    cli_folder files;
    const char *model; // Its name.
    json_t *written;   // The names of the files so far.

    // What the folder held before.
    midge_mark config;              // Of midge_config.h.
    midge_mark any_model;           // Of a file of any model.
    char other_model[NAME_MAX + 1]; // A file of another model, or "".
    json_t *runtime_files;          // Their names, as the keys of an object.
} destination;

// Reading -----------------------------------------------------------------------------------------

// Returns false if there is no regular file of that name.
static bool read_mark(const destination *self, const char *name, midge_mark *mark) {
    char *path = paths_join(self->files.path, name);
    struct stat status;
    const bool exists = lstat(path, &status) == 0 && S_ISREG(status.st_mode);
    char start[MIDGE_MARK_BYTES + 1] = "";
    FILE *stream = exists ? fopen(path, "rb") : NULL;
    if (stream) {
        start[fread(start, 1, MIDGE_MARK_BYTES, stream)] = 0;
        fclose(stream);
    }
    free(path);
    *mark = midge_read_mark(name, start);
    return exists;
}

// Returns whether `file` is MODEL.h, MODEL.c or MODEL_constants.c. `compare` is strncmp or
// strncasecmp.
static bool is_models_file(const char *file, const char *model,
                           int (*compare)(const char *, const char *, size_t)) {
    const size_t length = strlen(model);
    return !compare(file, model, length) &&
           (!strcmp(file + length, ".h") || !strcmp(file + length, ".c") ||
            !strcmp(file + length, "_constants.c"));
}

static midge_status note_file(destination *self, const char *file, midge_error *error) {
    const char *extension = strrchr(file, '.');
    midge_mark mark;
    if (!extension || (strcmp(extension, ".c") != 0 && strcmp(extension, ".h") != 0) ||
        !read_mark(self, file, &mark) || mark.role == MIDGE_WRITTEN_BY_OTHERS)
        return MIDGE_OK;
    if (mark.role == MIDGE_WRITTEN_FOR_RUNTIME) {
        json_object_set_new(self->runtime_files, file, json_null());
        if (!strcmp(file, MIDGE_CONFIG_FILE))
            self->config = mark;
        return MIDGE_OK;
    }
    self->any_model = mark;
    if (is_models_file(file, self->model, strncmp))
        return MIDGE_OK;
    // The two models' macros would have the same names.
    if (is_models_file(file, self->model, strncasecmp))
        return midge_fail(error, MIDGE_ERROR_SYSTEM,
                          "the name \"%s\" differs only in case from that of %s, which is in the "
                          "folder: choose another with --name",
                          self->model, file);
    snprintf(self->other_model, sizeof self->other_model, "%s", file);
    return MIDGE_OK;
}

static midge_status choose_target(const destination *self, const midge_target **target,
                                  midge_error *error) {
    const char *kept = *self->config.target ? self->config.target : self->any_model.target;
    if (!*target)
        return midge_find_target(*kept ? kept : "portable", target, error);
    if (!*self->other_model || !strcmp(kept, (*target)->name))
        return MIDGE_OK;
    return midge_fail(error, MIDGE_ERROR_SYSTEM,
                      "the folder is for the target %s, and has another model in %.*s: to compile "
                      "for %s, use another folder or remove that model's files",
                      kept, 64, self->other_model, (*target)->name);
}

// Writing -----------------------------------------------------------------------------------------

static FILE *add_file(midge_folder *folder, const char *name, midge_error *error) {
    destination *self = (destination *)folder;
    midge_mark old;
    if (read_mark(self, name, &old) && old.role == MIDGE_WRITTEN_BY_OTHERS) {
        (void)midge_fail(error, MIDGE_ERROR_SYSTEM,
                         "cannot replace %s in %.*s, since midge compile did not write it: move "
                         "it, or choose another --name or folder",
                         name, MIDGE_PATH_IN_MESSAGE, self->files.path);
        return NULL;
    }
    json_array_append_new(self->written, json_string(name));
    json_object_del(self->runtime_files, name);
    return folder_add(&self->files, name, error);
}

// Removes the runtime files that this compile did not write. They stay if another model may need
// them, unless this compile has replaced that model's runtime with another version.
static void remove_old_runtime_files(const destination *self, midge_mode mode) {
    if (*self->other_model && (mode != MIDGE_MODE_COMPILED || self->config.names_this_runtime))
        return;
    const char *name;
    json_t *unused;
    json_object_foreach(self->runtime_files, name, unused) {
        char *path = paths_join(self->files.path, name);
        remove(path);
        free(path);
    }
}

static midge_status write_into(destination *self, DIR *listing, const midge_firmware *firmware,
                               const midge_target **target, midge_error *error) {
    for (const struct dirent *entry; (entry = readdir(listing));)
        MIDGE_TRY(note_file(self, entry->d_name, error));
    MIDGE_TRY(choose_target(self, target, error));
    MIDGE_TRY(midge_model_check(firmware->model, error));
    midge_status status = midge_write_firmware(firmware, *target, self->model, &self->base, error);
    if (status == MIDGE_OK) // The weights may have changed while they were being printed.
        status = midge_model_check(firmware->model, error);
    MIDGE_TRY(folder_finish(&self->files, status, error));
    remove_old_runtime_files(self, firmware->mode);
    return MIDGE_OK;
}

midge_status compile_folder_write(const char *path, const midge_firmware *firmware,
                                  const char *name, const midge_target **target, json_t *names,
                                  midge_error *error) {
    MIDGE_TRY(midge_check_model_name(name, error));
    const bool is_new = access(path, F_OK) != 0;
    MIDGE_TRY(folder_make(path, error));
    DIR *listing = opendir(path);
    if (!listing) {
        const char *reason = strerror(errno);
        return midge_fail(error, MIDGE_ERROR_SYSTEM, "cannot write to %.*s: %s",
                          MIDGE_PATH_IN_MESSAGE, path, reason);
    }
    flock(dirfd(listing), LOCK_EX); // A parallel build may compile several models at once.
    destination self = {{add_file}, {path}, name, names, .runtime_files = json_object()};
    const midge_status status = write_into(&self, listing, firmware, target, error);
    json_decref(self.runtime_files);
    closedir(listing);
    if (status != MIDGE_OK && is_new)
        rmdir(path); // This leaves it alone if another model has been put there meanwhile.
    return status;
}
