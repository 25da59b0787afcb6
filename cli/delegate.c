#include "delegate.h"

#include <stdlib.h>
#include <string.h>

#include "midge/plugin.h"
#include "profile/layers.h"
#include "text.h"

typedef struct {
    char *keys[MAX_REPEATS]; // Each key's allocation also holds its value.
    const char *values[MAX_REPEATS];
    size_t count;
} settings;

static cli_status add_setting(settings *all, const char *text, char separator) {
    const char *split = strchr(text, separator);
    if (!split || split == text)
        return fail_usage("an option for the delegate is KEY%cVALUE, not \"%s\"", separator, text);
    if (all->count == MAX_REPEATS)
        return fail_usage("a delegate takes at most %d options", MAX_REPEATS);
    char *key = all->keys[all->count] = text_copy(text);
    key[split - text] = '\0';
    all->values[all->count++] = key + (split - text) + 1;
    return CLI_OK;
}

// benchmark_model has them all in one word: "key:value;key:value".
static cli_status gather_settings(const cli_options *options, settings *all) {
    for (size_t i = 0; i < options->delegate_options.count; i++)
        CLI_TRY(add_setting(all, options->delegate_options.items[i], '='));
    const char *joined = options->benchmark.external_delegate_options;
    char *copy = text_copy(joined ? joined : "");
    char *rest;
    cli_status status = CLI_OK;
    for (char *item = strtok_r(copy, ";", &rest); item && !status;
         item = strtok_r(NULL, ";", &rest))
        status = add_setting(all, item, ':');
    free(copy);
    return status;
}

// Skips a repeated warning: a command may make several interpreters, which all give the same one.
static void warn(void *user, const char *message) {
    midge_error *last = user;
    if (strcmp(last->message, message) != 0)
        complain("%s", message);
    snprintf(last->message, sizeof last->message, "%s", message);
}

static cli_status load(cli_options *options, const settings *all, cli_delegate *delegate) {
    if (!options->delegate)
        return all->count ? fail_usage("options for a delegate need --delegate PATH") : CLI_OK;
    if (options->target)
        return fail_usage("a microcontroller has no delegates: choose --delegate or --target");
    midge_error error;
    const midge_status status =
        midge_delegate_load(options->delegate, (const char *const *)all->keys, all->values,
                            all->count, &delegate->loaded, &error);
    if (status == MIDGE_ERROR_UNSUPPORTED) {
        complain("the model runs on the CPU: %s", error.message);
        return CLI_OK;
    }
    if (status != MIDGE_OK)
        return fail_with(&error);
    delegate->plugins[0] = midge_delegate_plugin(delegate->loaded);
    options->interpreter.plugins = delegate->plugins;
    options->interpreter.warn = warn;
    options->interpreter.warn_user = &delegate->last_warning;
    return CLI_OK;
}

cli_status delegate_open(cli_options *options, cli_delegate *delegate) {
    settings all = {0};
    cli_status status = gather_settings(options, &all);
    if (status == CLI_OK)
        status = load(options, &all, delegate);
    for (size_t i = 0; i < all.count; i++)
        free(all.keys[i]);
    return status;
}

void delegate_close(cli_delegate *delegate) {
    midge_delegate_free(delegate->loaded);
}

bool delegate_has_node(const cli_session *session, uint32_t node) {
    const midge_plugin *const *plugins = session->options->interpreter.plugins;
    // Compare pointers, not text, since a plug-in may have the name of one of Midge's back ends.
    return plugins && layer_at(session, node).backend == plugins[0]->name;
}

bool delegate_has_run(const cli_session *session) {
    for (uint32_t node = 0; node < layer_count(session); node++) {
        if (delegate_has_node(session, node))
            return true;
    }
    return false;
}
