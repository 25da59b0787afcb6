// Checks the target and the model's name, and writes the firmware in the mode that was chosen.

#include <ctype.h>
#include <string.h>

#include "base/error.h"
#include "codegen/compiled.h"
#include "codegen/interpreted.h"

midge_status midge_find_target(const char *name, const midge_target **target, midge_error *error) {
    static const midge_target targets[] = {
        {"portable", "portable", "MIDGE_MCU_PORTABLE"},
        {"cortex-m0", "portable", "MIDGE_MCU_PORTABLE"},
        {"cortex-m0plus", "portable", "MIDGE_MCU_PORTABLE"},
        {"cortex-m3", "portable", "MIDGE_MCU_PORTABLE"},
        {"cortex-m4", "dsp", "MIDGE_MCU_DSP"},
        {"cortex-m7", "dsp", "MIDGE_MCU_DSP"},
        {"cortex-m33", "dsp", "MIDGE_MCU_DSP"},
        {"cortex-m55", "helium", "MIDGE_MCU_HELIUM"},
        {"cortex-m85", "helium", "MIDGE_MCU_HELIUM"},
        {"riscv32", "portable", "MIDGE_MCU_PORTABLE"},
        {"esp32", "portable", "MIDGE_MCU_PORTABLE"},
        {"esp32c3", "portable", "MIDGE_MCU_PORTABLE"},
        {"esp32s3", "portable", "MIDGE_MCU_PORTABLE"},
    };
    for (*target = targets; *target < targets + MIDGE_COUNT(targets); ++*target) {
        if (!strcmp(name, (*target)->name))
            return MIDGE_OK;
    }
    (void)midge_fail(error, MIDGE_ERROR_ARGUMENT, "there is no target \"%.*s\": choose from", 80,
                     name);
    for (size_t i = 0; i < MIDGE_COUNT(targets); i++)
        midge_error_append(error, "%s %s", i ? "," : "", targets[i].name);
    return MIDGE_ERROR_ARGUMENT;
}

// Returns what a model's name would clash with, or NULL. Names are compared in capitals, since some
// file systems ignore case.
static const char *find_clash(const char *capitals) {
    static const char *const headers[] = {
        "ASSERT",  "COMPLEX", "CTYPE",  "ERRNO",  "FENV",   "FLOAT",       "INTTYPES", "ISO646",
        "LIMITS",  "LOCALE",  "MATH",   "SETJMP", "SIGNAL", "STDALIGN",    "STDARG",   "STDATOMIC",
        "STDBOOL", "STDDEF",  "STDINT", "STDIO",  "STDLIB", "STDNORETURN", "STRING",   "TGMATH",
        "THREADS", "TIME",    "UCHAR",  "WCHAR",  "WCTYPE"};
    for (size_t i = 0; i < MIDGE_COUNT(headers); i++) {
        if (!strcmp(capitals, headers[i]))
            return "a header of the C library";
    }
    const char *last_word = strrchr(capitals, '_');
    if (last_word && !strcmp(last_word, "_CONSTANTS"))
        return "the file that holds another model's weights";
    if (!strcmp(capitals, "MIDGE") || !strncmp(capitals, "MIDGE_", strlen("MIDGE_")))
        return "Midge's own files and symbols";
    return NULL;
}

static void capitalise(const char *name, char capitals[MIDGE_MAX_NAME + 1]) {
    do
        *capitals++ = (char)toupper((unsigned char)*name);
    while (*name++);
}

midge_status midge_check_model_name(const char *name, midge_error *error) {
    const size_t length = strlen(name);
    bool is_valid = length <= MIDGE_MAX_NAME && isalpha((unsigned char)name[0]);
    for (size_t i = 0; is_valid && i < length; i++)
        is_valid = isalnum((unsigned char)name[i]) || name[i] == '_';
    if (!is_valid)
        return midge_fail(error, MIDGE_ERROR_ARGUMENT,
                          "the name \"%.*s\" must be a letter and then letters, digits or "
                          "underscores, at most %d in all",
                          80, name, MIDGE_MAX_NAME);
    char capitals[MIDGE_MAX_NAME + 1];
    capitalise(name, capitals);
    const char *clash = find_clash(capitals);
    if (clash)
        return midge_fail(error, MIDGE_ERROR_ARGUMENT, "the name \"%s\" could clash with %s", name,
                          clash);
    return MIDGE_OK;
}

midge_status midge_write_firmware(const midge_firmware *firmware, const midge_target *target,
                                  const char *name, midge_folder *folder, midge_error *error) {
    midge_writer out = {firmware, target, name, .folder = folder, .error = error};
    capitalise(name, out.capitals);
    return firmware->mode == MIDGE_MODE_COMPILED ? midge_write_compiled(&out)
                                                 : midge_write_for_interpreter(&out);
}
