// Loading a delegate plug-in.

#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "host/adapter.h"
#include "os/os.h"

typedef TfLiteDelegate *create_function(const char *const *keys, const char *const *values,
                                        size_t count, void (*report)(const char *));
typedef void destroy_function(TfLiteDelegate *delegate);

struct midge_delegate {
    midge_plugin plugin;
    destroy_function *destroy;
    char name[];
};

// The plug-in's error callback has no user pointer, so `report` finds the error through this.
static _Thread_local midge_error *current_error;

static void report(const char *message) {
    midge_error_append(current_error, ": %s", message);
}

static midge_status create(midge_delegate *self, const char *path, const char *const *keys,
                           const char *const *values, size_t count, midge_error *error) {
    // Bind lazily: a plug-in may refer to functions that no host has, as long as it never calls
    // them.
    midge_library *library;
    MIDGE_TRY(midge_library_open(path, MIDGE_BIND_LAZILY, &library, error));
    const void *symbols[] = {midge_library_symbol(library, "tflite_plugin_create_delegate"),
                             midge_library_symbol(library, "tflite_plugin_destroy_delegate")};
    if (!symbols[0] || !symbols[1])
        return midge_fail(error, MIDGE_ERROR_SYSTEM,
                          "%.*s is not a delegate plug-in: it lacks tflite_plugin_%s_delegate",
                          MIDGE_PATH_IN_MESSAGE, path, symbols[0] ? "destroy" : "create");
    create_function *make;
    memcpy(&make, &symbols[0], sizeof make);
    memcpy(&self->destroy, &symbols[1], sizeof self->destroy);

    midge_error refusal;
    (void)midge_fail(&refusal, MIDGE_ERROR_UNSUPPORTED, "%.*s has made no delegate",
                     MIDGE_PATH_IN_MESSAGE, path);
    current_error = &refusal;
    self->plugin = tflite_plugin_for(make(keys, values, count, report), self->name);
    current_error = NULL;
    return self->plugin.user ? MIDGE_OK
                             : midge_fail(error, MIDGE_ERROR_UNSUPPORTED, "%s", refusal.message);
}

midge_status midge_delegate_load(const char *path, const char *const *keys,
                                 const char *const *values, size_t option_count,
                                 midge_delegate **delegate, midge_error *error) {
    if (delegate)
        *delegate = NULL;
    bool has_options = true;
    for (size_t i = 0; has_options && i < option_count; i++)
        has_options = keys && values && keys[i] && values[i];
    if (!path || !delegate || !has_options)
        return midge_fail(error, MIDGE_ERROR_ARGUMENT, "the path, an option or the result is NULL");
    const char *name = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
    midge_delegate *self = calloc(1, sizeof *self + strlen(name) + 1);
    if (!self)
        return midge_fail(error, MIDGE_ERROR_MEMORY, "out of memory");
    memcpy(self->name, name, strlen(name) + 1);
    const midge_status status = create(self, path, keys, values, option_count, error);
    if (status == MIDGE_OK)
        *delegate = self;
    else
        midge_delegate_free(self);
    return status;
}

const midge_plugin *midge_delegate_plugin(const midge_delegate *delegate) {
    return delegate ? &delegate->plugin : NULL;
}

void midge_delegate_free(midge_delegate *delegate) {
    if (!delegate)
        return;
    if (delegate->plugin.user)
        delegate->destroy(delegate->plugin.user);
    free(delegate);
}
