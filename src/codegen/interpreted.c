#include "codegen/interpreted.h"

#include <string.h>

#include "codegen/custom_list.h"
#include "codegen/files.h"
#include "midge/operators.h"
#include "runtime/core/settings.h"
#include "runtime/heap/model.h"

static const char *const registration_names[] = {
#define MIDGE_OPERATOR(row) #row,
#include "midge/operators.def"
#undef MIDGE_OPERATOR
};

enum { REGISTRATION_COUNT = MIDGE_COUNT(registration_names) };

// The search for the registrations that a model needs. One is needed if the plan changes without
// it. This test also finds registrations that are used only for constant folding.
typedef struct {
    const midge_firmware *firmware;
    midge_image with_all;
    bool is_dropped[REGISTRATION_COUNT];
} search;

static size_t registration_number(const midge_operator *row) {
    size_t number = 0;
    while (midge_all_operators[number] != row)
        number++;
    return number;
}

static bool have_same_steps(const midge_image *one, const midge_image *other) {
    const midge_step *a = one->plan->steps, *b = other->plan->steps;
    for (; a && b && a->kind == b->kind; a = a->next)
        b = b->next;
    return !a && !b && one->plan->lasting_bytes == other->plan->lasting_bytes &&
           one->plan->activation_bytes == other->plan->activation_bytes;
}

static midge_status is_plan_unchanged(const search *work, bool *answer, midge_error *error) {
    const midge_operator *rows[REGISTRATION_COUNT];
    midge_options options = work->firmware->options;
    options.backends = NULL;
    options.custom_operators =
        work->is_dropped[registration_number(&midge_op_custom)] ? NULL : options.custom_operators;
    options.operators = rows;
    for (size_t i = 0; i < REGISTRATION_COUNT; i++) {
        if (!work->is_dropped[i])
            rows[options.operator_count++] = midge_all_operators[i];
    }
    midge_image image;
    const midge_status status =
        midge_image_make(work->firmware->model, &options, MIDGE_MODE_INTERPRETER, &image, error);
    *answer = status == MIDGE_OK && have_same_steps(&image, &work->with_all);
    midge_image_free(&image);
    return status == MIDGE_ERROR_MEMORY ? status : MIDGE_OK;
}

// Most registrations are not needed, so they are dropped in batches. The batch size doubles after
// each success, and halves after each failure.
static midge_status drop_registrations(search *work, midge_error *error) {
    for (size_t first = 0, count = 1; first < REGISTRATION_COUNT;) {
        count = MIDGE_MIN(count, REGISTRATION_COUNT - first);
        bool can_go;
        memset(work->is_dropped + first, true, count);
        MIDGE_TRY(is_plan_unchanged(work, &can_go, error));
        memset(work->is_dropped + first, can_go, count);
        first += can_go || count == 1 ? count : 0;
        count = can_go ? 2 * count : midge_divide_up(count, 2);
    }
    return MIDGE_OK;
}

static midge_status write_header(midge_writer *out) {
    MIDGE_TRY(midge_start_header(out));
    midge_print(out,
                "#if __has_include(\"midge.h\") // The single-file build.\n#include \"midge.h\"\n"
                "#else\n#include <midge/custom.h>\n#include <midge/operators.h>\n#endif\n");
    midge_start_declarations(out);
    midge_print(out,
                "// static _Alignas(8) uint8_t arena[$_ARENA_BYTES];\n"
                "// midge_interpreter_create_in(arena, sizeof arena, @_file, $_FILE_BYTES,\n"
                "//                             &@_options, &interpreter, &error);\n\n"
                "#define $_ARENA_BYTES %zu // Exact, for Midge " MIDGE_VERSION
                ".\n#define $_FILE_BYTES %zu\n\n"
                "extern const uint32_t @_file[];\nextern const midge_options @_options;\n",
                out->firmware->ram_bytes, out->firmware->model->size);
    midge_end_header(out);
    return MIDGE_OK;
}

static void print_string(const midge_writer *out, const char *text) {
    midge_print(out, "\"");
    for (; *text; text++) {
        const bool is_plain = *text >= ' ' && *text <= '~' && !strchr("\"\\?", *text);
        midge_print(out, is_plain ? "%c" : "\\%03o", (unsigned char)*text);
    }
    midge_print(out, "\"");
}

static midge_status write_options(midge_writer *out, const bool *is_dropped) {
    const midge_options *options = &out->firmware->options;
    MIDGE_TRY(midge_start_own_file(out, ".c"));
    midge_print(out, "\n#include \"@.h\"\n");
    if (midge_lists_ethos_u(out->firmware))
        midge_print(out, "#if !__has_include(\"midge.h\")\n#include <midge/ethos_u.h>\n#endif\n");
    const char *list =
        is_dropped[registration_number(&midge_op_custom)] ? NULL : midge_print_custom_list(out);
    midge_print(out, "\nstatic const midge_operator *const operators[] = {\n");
    size_t count = 0;
    for (size_t i = 0; i < REGISTRATION_COUNT; i++) {
        count += !is_dropped[i];
        if (!is_dropped[i])
            midge_print(out, "    &%s,\n", registration_names[i]);
    }
    midge_print(
        out,
        "%s};\n\nconst midge_options @_options = {\n    .size = sizeof(midge_options),\n"
        "    .operators = operators,\n    .operator_count = %zu,\n    .overwrite_inputs = true,\n",
        count ? "" : "    NULL,\n", count);
    if (list)
        midge_print(out, "    .custom_operators = %s,\n", list);
    if (options->max_tensor_bytes)
        midge_print(out, "    .max_tensor_bytes = %zu,\n", options->max_tensor_bytes);
    if (options->signature) {
        midge_print(out, "    .signature = ");
        print_string(out, options->signature);
        midge_print(out, ",\n");
    }
    midge_print(out, "};\n");
    return MIDGE_OK;
}

static midge_status write_file(midge_writer *out, size_t alignment) {
    const midge_model *model = out->firmware->model;
    MIDGE_TRY(midge_start_own_file(out, "_constants.c"));
    midge_print(out, "\n#include \"@.h\"\n\n_Alignas(%zu) const uint32_t @_file[] = {\n",
                alignment);
    midge_print_words(out, 0, model->file.bytes, model->size, sizeof(uint32_t));
    midge_print(out, "};\n");
    return MIDGE_OK;
}

midge_status midge_write_for_interpreter(midge_writer *out) {
    search work = {out->firmware};
    midge_status status = midge_image_make(out->firmware->model, &out->firmware->options,
                                           MIDGE_MODE_INTERPRETER, &work.with_all, out->error);
    if (status == MIDGE_OK)
        status = drop_registrations(&work, out->error);
    midge_image_free(&work.with_all);
    MIDGE_TRY(status);
    MIDGE_TRY(write_header(out));
    MIDGE_TRY(write_options(out, work.is_dropped));
    return write_file(out, work.with_all.alignment);
}
