#include "codegen/compiled.h"

#include <math.h>
#include <string.h>

#include "base/shape.h"
#include "codegen/carried.h"
#include "codegen/custom_list.h"
#include "codegen/files.h"
#include "codegen/marks.h"
#include "codegen/params.h"
#include "codegen/sources.h"
#include "steps/control/foreign.h"

static const char *const region_names[MIDGE_FIXED_REGIONS] = {
    [MIDGE_REGION_NONE] = "NONE",
    [MIDGE_REGION_CONSTANTS] = "CONSTANTS",
    [MIDGE_REGION_STATE] = "STATE",
    [MIDGE_REGION_ACTIVATIONS] = "ARENA",
};

static void print_origin(const midge_writer *out, const midge_piece *piece) {
    if (!piece->operator_name) {
        midge_print(out, "an output");
        return;
    }
    midge_print(out, "node %u", (unsigned)piece->node);
    if (piece->subgraph)
        midge_print(out, " of subgraph %u", (unsigned)piece->subgraph);
    midge_print(out, ", ");
    midge_print_remark(out, piece->operator_name);
}

// Inputs and outputs ------------------------------------------------------------------------------

typedef struct {
    bool is_input;
    size_t position;
    midge_tensor tensor;
    midge_operand place;
} port;

static size_t port_count(const midge_image *image) {
    return midge_input_count(&image->plan->base) + midge_output_count(&image->plan->base);
}

static port port_at(const midge_image *image, size_t number) {
    const midge_interpreter *net = &image->plan->base;
    const midge_operand place = midge_image_place(image, image->plan->ports[number].place);
    const size_t inputs = midge_input_count(net);
    return number < inputs
               ? (port){true, number, midge_input(net, number), place}
               : (port){false, number - inputs, midge_output(net, number - inputs), place};
}

static void print_accessor(const midge_writer *out, const port *own) {
    const midge_type type = own->tensor.type;
    midge_print(out, "%s", own->is_input ? "" : "const ");
    if (midge_type_in(type, MIDGE_SET_SIGNED | MIDGE_SET_UNSIGNED) && midge_type_bits(type) >= 8)
        midge_print(out, "%s_t", midge_type_name(type));
    else
        midge_print(out, "%s",
                    type == MIDGE_FLOAT32   ? "float"
                    : type == MIDGE_FLOAT64 ? "double"
                                            : "void");
    midge_print(out, " *@_%s_%zu(void)", own->is_input ? "input" : "output", own->position);
}

static void declare_port(const midge_writer *out, const port *own) {
    const midge_tensor *tensor = &own->tensor;
    const char *role = own->is_input ? "INPUT" : "OUTPUT";
    midge_print(out, "// \"");
    midge_print_remark(out, tensor->name);
    midge_print(out, "\": %s %s\n", midge_type_name(tensor->type),
                midge_shape_text(&tensor->shape).text);
    print_accessor(out, own);
    midge_print(out, ";\n#define $_%s_%zu_BYTES %zu\n", role, own->position, tensor->bytes);
    if (tensor->scale > 0 && isfinite(tensor->scale)) {
        midge_print(out, "#define $_%s_%zu_SCALE %.8ef\n", role, own->position,
                    (double)tensor->scale);
        midge_print(out, "#define $_%s_%zu_ZERO_POINT (%d)\n", role, own->position,
                    (int)tensor->zero_point);
    }
    midge_print(out, "\n");
}

// Prints a compile-time check of a shared arena's size. The file that defines the array does so
// after including the header, too late for sizeof. __builtin_object_size works, because it is
// evaluated at the end of the file.
static void declare_shared_arena(const midge_writer *out, size_t alignment) {
    midge_print(
        out,
        "// Models can share an arena: define $_ARENA, for the whole build, as the name of a\n"
        "// uint8_t array that is aligned to %zu. Include this header in the file that defines "
        "the\n"
        "// array, which then does not compile if the array is too small.\n"
        "#ifdef $_ARENA\n#ifdef __GNUC__\n"
        "extern uint8_t $_ARENA[] __attribute__((aligned(%zu)));\n"
        "void @_arena_is_too_small(void)\n"
        "#if __has_attribute(error)\n"
        "    __attribute__((error(\"the array $_ARENA is smaller than $_ARENA_BYTES\")))\n"
        "#endif\n    ;\n"
        "__attribute__((used)) static void @_check_arena(void) {\n"
        "    if (__builtin_object_size($_ARENA, 0) < $_ARENA_BYTES)\n"
        "        @_arena_is_too_small();\n}\n"
        "#else\nextern uint8_t $_ARENA[];\n#endif\n#endif\n\n",
        alignment, alignment);
}

static midge_status write_header(midge_writer *out, const midge_image *image) {
    MIDGE_TRY(midge_start_header(out));
    midge_print(out, "#include <stdint.h>\n");
    midge_start_declarations(out);
    midge_print(out,
                "// RAM, apart from the stack.\n#define $_ARENA_BYTES %zu\n"
                "#define $_STATE_BYTES %zu\n\n",
                image->region_bytes[MIDGE_REGION_ACTIVATIONS],
                image->region_bytes[MIDGE_REGION_STATE]);
    if (image->region_bytes[MIDGE_REGION_ACTIVATIONS])
        declare_shared_arena(out, image->alignment);
    for (size_t i = 0; i < port_count(image); i++) {
        const port own = port_at(image, i);
        declare_port(out, &own);
    }
    midge_print(
        out,
        "// Computes the outputs, and overwrites the inputs. Read the outputs before setting the "
        "next\n"
        "// inputs. Returns 0, or a midge_status if data is bad, as an index out of range is.\n"
        "int @_invoke(void);\n\n"
        "// Forgets all that earlier invokes have left.\n"
        "void @_reset(void);\n");
    midge_end_header(out);
    return MIDGE_OK;
}

// Memory ------------------------------------------------------------------------------------------

static midge_status write_constants(midge_writer *out, const midge_image *image) {
    MIDGE_TRY(midge_start_own_file(out, "_constants.c"));
    midge_print(out,
                "\n#include <stdint.h>\n\nextern const uint32_t @_constants[];\n\n"
                "_Alignas(%zu) const uint32_t @_constants[] = {\n",
                image->alignment);
    const midge_piece *pieces = image->pieces.items;
    for (uint32_t i = 0; i < image->pieces.count; i++) {
        const midge_piece *piece = &pieces[i];
        if (piece->place.region != MIDGE_REGION_CONSTANTS)
            continue;
        midge_print(out, "    // %zu bytes at %u, for ", piece->bytes,
                    (unsigned)piece->place.offset);
        print_origin(out, piece);
        midge_print(out, "%s", piece->tensor_name ? ": " : "");
        midge_print_remark(out, piece->tensor_name ? piece->tensor_name : "");
        midge_print(out, "\n");
        midge_print_words(out, piece->place.offset % image->alignment, piece->start, piece->bytes,
                          image->alignment);
    }
    midge_print(out, "%s};\n", image->region_bytes[MIDGE_REGION_CONSTANTS] ? "" : "    0,\n");
    return MIDGE_OK;
}

// Iterates over the cells of the state. Nothing has run, so each is filled with its initial byte.
static const midge_piece *next_cell(const midge_image *image, uint32_t *index) {
    const midge_piece *pieces = image->pieces.items;
    while (*index < image->pieces.count) {
        const midge_piece *piece = &pieces[(*index)++];
        if (piece->place.region == MIDGE_REGION_STATE)
            return piece;
    }
    return NULL;
}

static void print_state(const midge_writer *out, const midge_image *image) {
    enum { LINE = 16 };
    midge_print(out, "static _Alignas(8) uint8_t state[$_STATE_BYTES]");
    bool has_values = false;
    uint32_t index = 0;
    for (const midge_piece *cell; (cell = next_cell(image, &index));) {
        if (!*cell->start)
            continue;
        midge_print(out, "%s\n    [%u] =", has_values ? "" : " = {", (unsigned)cell->place.offset);
        for (size_t i = 0; i < cell->bytes; i++)
            midge_print(out, "%s%d,", i % LINE ? " " : "\n    ", *cell->start);
        has_values = true;
    }
    midge_print(out, "%s;\n", has_values ? "\n}" : "");
}

// An empty region still needs an address, since NULL stands for an omitted operand.
static void print_regions(const midge_writer *out, const midge_image *image) {
    const bool has_arena = image->region_bytes[MIDGE_REGION_ACTIVATIONS];
    const bool has_state = image->region_bytes[MIDGE_REGION_STATE];
    midge_print(out, "\nextern const uint32_t @_constants[];\n");
    if (has_state)
        print_state(out, image);
    if (has_arena)
        midge_print(
            out,
            "#ifndef $_ARENA\n"
            "static _Alignas(%zu) uint8_t arena[$_ARENA_BYTES];\n#define $_ARENA arena\n#endif\n",
            image->alignment);
    midge_print(out, "\nenum { NONE, CONSTANTS, STATE, ARENA };\n\n"
                     "static const midge_region regions[] = {\n"
                     "    [CONSTANTS] = {.base = (uint8_t *)@_constants},\n");
    if (has_state)
        midge_print(out, "    [STATE] = {.base = state},\n");
    midge_print(out, has_arena ? "    [ARENA] = {.base = $_ARENA},\n};\n"
                               : "    [ARENA] = {.base = (uint8_t *)@_constants},\n};\n");
}

// Steps -------------------------------------------------------------------------------------------

static size_t params_bytes(const midge_image *image, const midge_step *step) {
    return midge_image_step(image, step)->bytes - midge_step_params_offset(step->kind);
}

static void declare_step(const midge_writer *out, const midge_image *image, const midge_step *step,
                         size_t number) {
    midge_print(out, "    struct { MIDGE_STEP_HEAD; ");
    if (step->kind->operand_count)
        midge_print(out, "midge_operand operands[%d]; ", step->kind->operand_count);
    if (params_bytes(image, step))
        midge_declare_params(out, step->kind, params_bytes(image, step));
    midge_print(out, " } step_%zu;\n", number);
}

static void print_step(const midge_writer *out, const midge_image *image, const midge_step *step,
                       size_t number) {
    midge_print(out, "    .step_%zu = { // For ", number);
    print_origin(out, midge_image_step(image, step));
    midge_print(out, ".\n        .kind = &midge_step_%s, .node = %u,", step->kind->name,
                (unsigned)step->node);
    if (step->next)
        midge_print(out, " .next = (midge_step *)&plan.step_%zu,", number + 1);
    for (size_t i = 0; i < step->kind->operand_count; i++) {
        const midge_operand place = midge_image_place(image, step->operands[i]);
        midge_print(out, "%s{%s, %u}%s",
                    !i      ? "\n        .operands = {"
                    : i % 3 ? " "
                            : "\n                     ",
                    region_names[place.region], (unsigned)place.offset,
                    i + 1 < step->kind->operand_count ? "," : "},");
    }
    if (params_bytes(image, step)) {
        midge_print(out, "\n        .params = {");
        midge_print_params(out, step, params_bytes(image, step));
        midge_print(out, "\n        },");
    }
    midge_print(out, "\n    },\n");
}

static void print_plan(const midge_writer *out, const midge_image *image) {
    size_t number = 0;
    midge_print(out, "\nstatic const struct {\n");
    for (const midge_step *step = image->plan->steps; step; step = step->next)
        declare_step(out, image, step, number++);
    number = 0;
    midge_print(out, "} plan = {\n");
    for (const midge_step *step = image->plan->steps; step; step = step->next)
        print_step(out, image, step, number++);
    midge_print(out, "};\n");
}

static bool has_custom_steps(const midge_image *image) {
    const midge_step *step = image->plan->steps;
    while (step && step->kind != &midge_step_custom)
        step = step->next;
    return step != NULL;
}

static void print_functions(const midge_writer *out, const midge_image *image) {
    for (size_t i = 0; i < port_count(image); i++) {
        const port own = port_at(image, i);
        midge_print(out, "\n");
        print_accessor(out, &own);
        midge_print(out, " {\n    return (void *)(regions[%s].base + %u);\n}\n",
                    region_names[own.place.region], (unsigned)own.place.offset);
    }
    const char *list = has_custom_steps(image) ? midge_print_custom_list(out) : NULL;
    midge_print(out,
                "\nint @_invoke(void) {\n    static const midge_context context = {.regions = "
                "regions%s%s};\n",
                list ? ", .custom_operators = " : "", list ? list : "");
    midge_print(out, "    return (int)midge_run_steps(%s, &context);\n}\n\nvoid @_reset(void) {\n",
                image->plan->steps ? "(const midge_step *)&plan" : "NULL");
    uint32_t index = 0;
    for (const midge_piece *cell; (cell = next_cell(image, &index));) {
        if (!cell->is_kept)
            midge_print(out, "    memset(state + %u, %d, %zu);\n", (unsigned)cell->place.offset,
                        *cell->start, cell->bytes);
    }
    midge_print(out, "}\n");
}

static midge_status write_files(midge_writer *out, midge_image *image) {
    bool *needed =
        midge_allocate(&image->memory, MIDGE_LASTING, midge_source_count, sizeof *needed);
    if (!needed)
        return midge_explain_heap(&image->budget, MIDGE_ERROR_MEMORY, out->error);
    memset(needed, 0, midge_source_count * sizeof *needed);
    for (const midge_step *step = image->plan->steps; step; step = step->next) {
        if (!step->next || step->next->kind != step->kind)
            midge_need_kind(step->kind, needed);
    }
    if (midge_lists_ethos_u(out->firmware))
        midge_need_source("midge/ethos_u.h", needed);

    MIDGE_TRY(write_header(out, image));
    MIDGE_TRY(write_constants(out, image));
    MIDGE_TRY(midge_start_own_file(out, ".c"));
    midge_print_runtime_check(out, true);
    midge_print(out, "\n#include <string.h>\n\n#include \"@.h\"\n"
                     "#include \"midge_steps_step.h\"\n");
    midge_print_includes(out, needed);
    print_regions(out, image);
    if (image->plan->steps)
        print_plan(out, image);
    print_functions(out, image);
    return midge_write_sources(out, needed);
}

midge_status midge_write_compiled(midge_writer *out) {
    midge_image image;
    midge_status status = midge_image_make(out->firmware->model, &out->firmware->options,
                                           MIDGE_MODE_COMPILED, &image, out->error);
    if (status == MIDGE_OK)
        status = write_files(out, &image);
    midge_image_free(&image);
    return status;
}
