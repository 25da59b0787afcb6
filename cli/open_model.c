#include "open_model.h"

#include "base/error.h"
#include "midge/generate.h"
#include "os/os.h"

bool is_language_container(const char *path) {
    uint8_t start[8];
    if (midge_read_part(path, 0, sizeof start, start, NULL, NULL) != MIDGE_OK)
        return false;
    const midge_lm_format format = midge_lm_format_of(start, sizeof start);
    return format == MIDGE_LM_LITERTLM || format == MIDGE_LM_TASK;
}

static midge_status open_main_model(const cli_options *options, midge_model **model,
                                    midge_error *error) {
    midge_lm *lm;
    *model = NULL;
    MIDGE_TRY(midge_lm_open(options->model, &lm, error));
    const midge_lm_section section = *midge_lm_describe(lm)->main_model;
    midge_lm_free(lm);
    if (!options->interpreter.signature)
        return midge_fail(
            error, MIDGE_ERROR_ARGUMENT,
            "%.*s is a language model: use midge-chat, or choose a part of it such as "
            "--signature decode",
            MIDGE_PATH_IN_MESSAGE, options->model);
    return midge_model_open_part(options->model, section.offset, section.size, model, error);
}

midge_status open_model(const cli_options *options, midge_model **model, midge_error *error) {
    MIDGE_TRY(is_language_container(options->model)
                  ? open_main_model(options, model, error)
                  : midge_model_open(options->model, model, error));
    if (!options->weights_folder && !options->allow_outside_weights)
        return MIDGE_OK;
    return midge_model_find_weights(*model, options->weights_folder, options->allow_outside_weights,
                                    error);
}
