// Loading a delegate from a library. A classic plug-in exports tflite_plugin_create_delegate, and a
// stable delegate exports TFL_TheStableDelegate.

#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "host/adapter.h"
#include "host/stable_settings.h"
#include "os/os.h"
#include "tensorflow/lite/acceleration/configuration/c/stable_delegate.h"

typedef TfLiteDelegate *create_function(const char *const *keys, const char *const *values,
                                        size_t count, void (*report)(const char *));

struct midge_delegate {
    midge_plugin plugin;
    TfLiteDelegatePluginDestroyFunc *destroy;
    tflite_stable_settings settings; // A stable delegate may keep pointers into these.
    char name[];
};

typedef struct {
    const char *path;
    const char *const *keys;
    const char *const *values;
    size_t count;
} request;

static midge_status refuse(const request *wanted, midge_error *error) {
    return midge_fail(error, MIDGE_ERROR_UNSUPPORTED, "%.*s has made no delegate",
                      MIDGE_PATH_IN_MESSAGE, wanted->path);
}

// Classic plug-ins --------------------------------------------------------------------------------

// The plug-in's error callback has no user pointer, so `report` finds the error through this.
static _Thread_local midge_error *current_error;

static void report(const char *message) {
    midge_error_append(current_error, ": %s", message);
}

static midge_status create_classic(midge_delegate *self, midge_library *library,
                                   const request *wanted, midge_error *error) {
    const void *symbols[] = {midge_library_symbol(library, "tflite_plugin_create_delegate"),
                             midge_library_symbol(library, "tflite_plugin_destroy_delegate")};
    if (!symbols[0] || !symbols[1])
        return midge_fail(error, MIDGE_ERROR_SYSTEM, "%.*s is not a delegate plug-in: it lacks %s",
                          MIDGE_PATH_IN_MESSAGE, wanted->path,
                          symbols[0] ? "tflite_plugin_destroy_delegate"
                                     : "tflite_plugin_create_delegate and TFL_TheStableDelegate");
    create_function *make;
    memcpy(&make, &symbols[0], sizeof make);
    memcpy(&self->destroy, &symbols[1], sizeof self->destroy);

    midge_error refusal;
    (void)refuse(wanted, &refusal);
    current_error = &refusal;
    self->plugin =
        tflite_plugin_for(make(wanted->keys, wanted->values, wanted->count, report), self->name);
    current_error = NULL;
    return self->plugin.user ? MIDGE_OK
                             : midge_fail(error, MIDGE_ERROR_UNSUPPORTED, "%s", refusal.message);
}

// Stable delegates --------------------------------------------------------------------------------

static midge_status create_stable(midge_delegate *self, const TfLiteStableDelegate *stable,
                                  const request *wanted, midge_error *error) {
    const char *version = stable->delegate_abi_version ? stable->delegate_abi_version : "";
    if (strncmp(version, "1.", 2) != 0)
        return midge_fail(
            error, MIDGE_ERROR_UNSUPPORTED,
            "%.*s is a stable delegate of the ABI version \"%.*s\", and Midge knows only 1",
            MIDGE_PATH_IN_MESSAGE, wanted->path, 20, version);
    const TfLiteDelegatePlugin *functions = stable->delegate_plugin;
    if (!functions || !functions->create || !functions->destroy)
        return midge_fail(error, MIDGE_ERROR_SYSTEM,
                          "%.*s is a stable delegate without a create or destroy function",
                          MIDGE_PATH_IN_MESSAGE, wanted->path);
    const char *settings_path = NULL;
    for (size_t i = 0; i < wanted->count; i++) {
        if (strcmp(wanted->keys[i], "settings") != 0)
            return midge_fail(error, MIDGE_ERROR_ARGUMENT,
                              "a stable delegate has no option \"%.*s\": its one option is "
                              "settings, the path of a TFLiteSettings FlatBuffer",
                              80, wanted->keys[i]);
        settings_path = wanted->values[i];
    }
    MIDGE_TRY(tflite_read_stable_settings(settings_path, &self->settings, error));
    self->destroy = functions->destroy;
    self->plugin = tflite_plugin_for(functions->create(self->settings.root), self->name);
    return self->plugin.user ? MIDGE_OK : refuse(wanted, error);
}

// Either kind -------------------------------------------------------------------------------------

// As in TensorFlow Lite, all of a stable delegate's imports must resolve. A classic plug-in may
// import functions that no host has, as long as it never calls them.
static midge_status create(midge_delegate *self, const request *wanted, midge_error *error) {
    midge_library *library;
    midge_error unresolved;
    const bool is_resolved =
        midge_library_open(wanted->path, MIDGE_BIND_NOW, &library, &unresolved) == MIDGE_OK;
    if (!is_resolved)
        MIDGE_TRY(midge_library_open(wanted->path, MIDGE_BIND_LAZILY, &library, error));
    const TfLiteStableDelegate *stable = midge_library_symbol(library, "TFL_TheStableDelegate");
    if (!stable || midge_library_symbol(library, "tflite_plugin_create_delegate"))
        return create_classic(self, library, wanted, error);
    return is_resolved ? create_stable(self, stable, wanted, error)
                       : midge_fail(error, unresolved.status, "%s", unresolved.message);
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
    const midge_status status = create(self, &(request){path, keys, values, option_count}, error);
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
    midge_os_release(delegate->settings.bytes);
    free(delegate);
}
