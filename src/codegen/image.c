#include "codegen/image.h"

#include <stdlib.h>

#include "runtime/heap/buffer_size.h"
#include "runtime/heap/model.h"

static void add_piece(midge_image *image, midge_piece piece) {
    if (!piece.start || !piece.bytes)
        return;
    midge_piece *added =
        midge_list_grow(&image->pieces, &image->memory, MIDGE_LASTING, sizeof piece);
    image->is_exhausted |= !added;
    if (added)
        *added = piece;
}

static void note(midge_recorder *self, const midge_node *node, const midge_tensor *tensor,
                 const void *address, size_t bytes) {
    const midge_subgraph *file = &node->graph->file;
    add_piece((midge_image *)self,
              (midge_piece){
                  .start = address,
                  .bytes = bytes,
                  .is_step = address == node->emitter->last,
                  .subgraph = file->index,
                  .node = node->index,
                  .operator_name = node->def ? midge_opcode_name(midge_file_opcode(
                                                   file->file, node->file.opcode_index))
                                             : NULL,
                  .tensor_name = tensor ? tensor->name : NULL,
              });
}

static uintptr_t end_of(const midge_piece *piece) {
    return (uintptr_t)piece->start + piece->bytes;
}

static int by_address(const void *left, const void *right) {
    const midge_piece *a = left, *b = right;
    if (a->start != b->start)
        return (uintptr_t)a->start < (uintptr_t)b->start ? -1 : 1;
    return (a->node > b->node) - (a->node < b->node);
}

// Sorts the pieces and merges those that overlap. They overlap because a constant is recorded each
// time that it is read, and because tensors may share bytes of the file.
static void merge_pieces(midge_list *list) {
    midge_piece *pieces = list->items;
    if (!list->count)
        return;
    qsort(pieces, list->count, sizeof *pieces, by_address);
    midge_piece *last = pieces;
    for (const midge_piece *piece = pieces + 1; piece < pieces + list->count; piece++) {
        if ((uintptr_t)piece->start >= end_of(last))
            *++last = *piece;
        else if (end_of(piece) > end_of(last))
            last->bytes += end_of(piece) - end_of(last);
    }
    list->count = (uint32_t)(last - pieces) + 1;
}

static int locate(const void *address, const void *item) {
    const midge_piece *piece = item;
    return (uintptr_t)address < (uintptr_t)piece->start ? -1 : (uintptr_t)address >= end_of(piece);
}

static midge_piece *piece_at(const midge_image *image, const void *address) {
    const midge_list *pieces = &image->pieces;
    return pieces->count
               ? bsearch(address, pieces->items, pieces->count, sizeof(midge_piece), locate)
               : NULL;
}

// Returns the piece that holds an operand. NULL for activations, and perhaps for an empty constant.
static midge_piece *piece_of(const midge_image *image, midge_operand operand) {
    if (operand.region != MIDGE_REGION_FILE && operand.region != MIDGE_REGION_DERIVED)
        return NULL;
    midge_piece *piece = piece_at(image, midge_address(image->plan->regions, operand));
    return piece && !piece->is_step ? piece : NULL;
}

const midge_piece *midge_image_step(const midge_image *image, const midge_step *step) {
    return piece_at(image, step);
}

midge_operand midge_image_place(const midge_image *image, midge_operand operand) {
    if (operand.region == MIDGE_REGION_NONE || operand.region == MIDGE_REGION_ACTIVATIONS)
        return operand;
    const midge_piece *piece = piece_of(image, operand);
    if (!piece)
        return (midge_operand){MIDGE_REGION_CONSTANTS, 0};
    const uint8_t *address = midge_address(image->plan->regions, operand);
    return midge_operand_plus(piece->place, (size_t)(address - piece->start));
}

static void keep_operand(midge_image *image, midge_operand operand) {
    midge_piece *piece = piece_of(image, operand);
    if (piece && piece->place.region == MIDGE_REGION_NONE)
        piece->place.region = MIDGE_REGION_CONSTANTS;
}

// Gives each piece an offset in its region, keeping its address modulo the region's alignment.
static void lay_out(midge_image *image) {
    midge_piece *pieces = image->pieces.items;
    for (uint32_t i = 0; i < image->pieces.count; i++) {
        midge_piece *piece = &pieces[i];
        size_t *total = &image->region_bytes[piece->place.region];
        const size_t alignment = piece->place.region == MIDGE_REGION_CONSTANTS
                                     ? image->alignment
                                     : MIDGE_BUFFER_ALIGNMENT;
        piece->place.offset = (uint32_t)(*total + (uintptr_t)piece->start % alignment);
        *total = midge_round_up(piece->place.offset + piece->bytes, alignment);
    }
    image->region_bytes[MIDGE_REGION_NONE] = 0;
    image->region_bytes[MIDGE_REGION_ACTIVATIONS] = image->plan->activation_bytes;
}

static void sort_memory(midge_image *image) {
    const midge_buffer_interpreter *plan = image->plan;
    const uint8_t *buffer = plan->regions[MIDGE_REGION_DERIVED].base;
    const midge_cell_extent *cells = midge_cells_of(plan);
    for (uint32_t i = 0; i < plan->cell_count; i++)
        add_piece(image, (midge_piece){buffer + cells[i].offset,
                                       cells[i].bytes,
                                       {MIDGE_REGION_STATE},
                                       .is_kept = cells[i].initial < 0});
    const size_t inputs = midge_input_count(&plan->base), outputs = midge_output_count(&plan->base);
    for (size_t i = 0; i < outputs; i++) {
        const midge_tensor output = midge_output(&plan->base, i);
        if (plan->ports[inputs + i].place.region == MIDGE_REGION_FILE)
            add_piece(image, (midge_piece){output.data, output.bytes, .tensor_name = output.name});
    }
    merge_pieces(&image->pieces);

    for (size_t i = 0; i < outputs; i++)
        keep_operand(image, plan->ports[inputs + i].place);
    for (const midge_step *step = plan->steps; step; step = step->next) {
        for (size_t i = 0; i < step->kind->operand_count; i++)
            keep_operand(image, step->operands[i]);
    }
    lay_out(image);
}

typedef struct {
    midge_image *image;
    midge_file file;
    const midge_options *options;
    midge_recorder *recorder;
} request;

static midge_status plan_image(void *argument, midge_memory *buffer, midge_error *error) {
    const request *wanted = argument;
    midge_image *image = wanted->image;
    midge_interpreter *plan;
    bool is_exact;
    image->pieces.count = 0;
    MIDGE_TRY(midge_build_in_buffer(wanted->file, wanted->options, wanted->recorder, buffer,
                                    &is_exact, &plan, error));
    image->plan = (const midge_buffer_interpreter *)plan;
    image->alignment = midge_memory_alignment(buffer);
    return MIDGE_OK;
}

midge_status midge_image_make(const midge_model *model, const midge_options *options,
                              midge_mode mode, midge_image *image, midge_error *error) {
    *image = (midge_image){
        {note}, midge_budget_of(options->max_memory), midge_memory_on_heap(&image->budget.heap)};
    MIDGE_TRY(midge_model_check_for_buffer(model, error));
    midge_recorder *recorder = mode == MIDGE_MODE_COMPILED ? &image->recorder : NULL;
    midge_status status = midge_try_buffers(
        &image->memory, plan_image, &(request){image, model->file, options, recorder}, error);
    if (status == MIDGE_OK) {
        sort_memory(image);
        status = image->is_exhausted ? MIDGE_ERROR_MEMORY : MIDGE_OK;
    }
    return midge_explain_heap(&image->budget, status, error);
}

void midge_image_free(midge_image *image) {
    midge_memory_release(&image->memory);
}
