#include "metadata.h"

#include <stdlib.h>
#include <string.h>

#include "protobuf.h"

typedef struct {
    lm_metadata *metadata;
    midge_lm_info *info;
    midge_error *error;
} reader;

static lm_message nested(lm_message message, uint64_t number) {
    return midge_lm_find_field(message, number).contents;
}

static int32_t integer_field(lm_message message, uint64_t number) {
    return (int32_t)(uint32_t)midge_lm_find_field(message, number).value;
}

static float float_field(lm_message message, uint64_t number, float otherwise) {
    const uint32_t bits = (uint32_t)midge_lm_find_field(message, number).value;
    if (bits)
        memcpy(&otherwise, &bits, sizeof otherwise);
    return otherwise;
}

// Each token takes at least a byte of the metadata and is added once, so there is always room.
static void add_token(lm_metadata *metadata, midge_lm_marker *marker, uint64_t token) {
    if (marker->token_count++ == 0)
        marker->tokens = metadata->tokens + metadata->token_count;
    metadata->tokens[metadata->token_count++] = (int32_t)(uint32_t)token;
}

static midge_status add_stop(const reader *self, midge_lm_marker stop) {
    if (self->info->stop_count == LM_MAX_STOPS)
        return LM_UNSUPPORTED(self->error, "there are more than %d stop tokens, which is the limit",
                              LM_MAX_STOPS);
    self->metadata->stops[self->info->stop_count++] = stop;
    return MIDGE_OK;
}

// LlmMetadata -------------------------------------------------------------------------------------

// A TokenIds, whose field 1 is repeated, and may or may not be packed.
static midge_lm_marker read_token_ids(lm_metadata *metadata, lm_message ids) {
    midge_lm_marker marker = {0};
    for (lm_field field; midge_lm_next_field(&ids, &field);) {
        if (field.number == 1 && !field.has_contents)
            add_token(metadata, &marker, field.value);
        for (uint64_t id; field.number == 1 && midge_lm_next_integer(&field.contents, &id);)
            add_token(metadata, &marker, id);
    }
    return marker;
}

static midge_lm_marker read_token_union(lm_metadata *metadata, lm_message message) {
    enum { IDS = 1, TEXT };
    midge_lm_marker marker = read_token_ids(metadata, nested(message, IDS));
    marker.text = nested(message, TEXT).rest;
    return marker;
}

// The suffix is the field after the prefix.
static midge_lm_affixes read_affixes(lm_message message, uint64_t prefix) {
    return (midge_lm_affixes){nested(message, prefix).rest, nested(message, prefix + 1).rest};
}

static void read_roles(midge_lm_info *info, lm_message templates, uint64_t prefix) {
    enum { USER = 1, MODEL, SYSTEM };
    info->user = read_affixes(nested(templates, USER), prefix);
    info->assistant = read_affixes(nested(templates, MODEL), prefix);
    info->system = read_affixes(nested(templates, SYSTEM), prefix);
}

// The format cannot tell 0 from a value that is left out. Either one means no limit or scaling.
static void read_sampler(midge_sampling *sampling, lm_message sampler) {
    enum { TYPE = 1, K, P, TEMPERATURE, SEED };
    enum { TOP_K = 1, TOP_P };
    const int32_t type = integer_field(sampler, TYPE), k = integer_field(sampler, K);
    if (type != TOP_K && type != TOP_P)
        return;
    sampling->temperature = float_field(sampler, TEMPERATURE, 1);
    sampling->top_k = k > 0 ? (uint32_t)k : 0;
    sampling->top_p = type == TOP_P ? float_field(sampler, P, 1) : 1;
    sampling->seed = (uint32_t)integer_field(sampler, SEED);
}

static midge_status read_llm_metadata(const reader *self, lm_message message) {
    enum { START = 1, STOP, ROLES, SAMPLER, CONTEXT, TEMPLATE = 7, SUPPRESSED = 9, PADDING = 13 };
    lm_metadata *metadata = self->metadata;
    self->info->start = read_token_union(metadata, nested(message, START));
    self->info->padding = read_token_union(metadata, nested(message, PADDING));
    self->info->chat_template = nested(message, TEMPLATE).rest;
    read_roles(self->info, nested(message, ROLES), 1);
    read_sampler(&metadata->sampling, nested(message, SAMPLER));
    metadata->context_length = integer_field(message, CONTEXT);
    metadata->suppressed = read_token_ids(metadata, nested(message, SUPPRESSED));
    for (lm_field field; midge_lm_next_field(&message, &field);) {
        if (field.number == STOP)
            LM_TRY(add_stop(self, read_token_union(metadata, field.contents)));
    }
    return MIDGE_OK;
}

// LlmParameters -----------------------------------------------------------------------------------

// A .task file may have either message. Field 5 is a stop string here, and a number in the other.
static bool is_llm_parameters(lm_message message) {
    return midge_lm_find_field(message, 5).has_contents;
}

static midge_status read_llm_parameters(const reader *self, lm_message message) {
    enum { START_ID = 4, STOP, START_TEXT, NORMALIZATION, USER_TURN, ROLES = 17, PREFIX = 2 };
    if (midge_lm_find_field(message, NORMALIZATION).number)
        return LM_UNSUPPORTED(self->error, "a tokenizer that maps bytes to Unicode characters is "
                                           "not supported in a .task file");
    const lm_field start = midge_lm_find_field(message, START_ID);
    if (start.number)
        add_token(self->metadata, &self->info->start, start.value);
    self->info->start.text = nested(message, START_TEXT).rest;
    if (midge_lm_find_field(message, ROLES).number)
        read_roles(self->info, nested(message, ROLES), PREFIX);
    else
        self->info->user = read_affixes(nested(message, USER_TURN), PREFIX);
    for (lm_field field; midge_lm_next_field(&message, &field);) {
        if (field.number == STOP)
            LM_TRY(add_stop(self, (midge_lm_marker){.text = field.contents.rest}));
    }
    return MIDGE_OK;
}

// ExecutorMetadata --------------------------------------------------------------------------------

static midge_status read_executor_metadata(const reader *self, lm_message outer) {
    enum { STATE = 2, MASKS };
    enum { STATE_TYPE = 6, LAST_GLOBAL_CACHE = 2 };
    enum { MASK_TYPE = 1, LOCAL_MASK_TYPE, WINDOW, BIDIRECTIONAL = 2 };
    lm_message message = nested(outer, 1);
    const lm_message masks = nested(message, MASKS);
    if (integer_field(masks, MASK_TYPE) == BIDIRECTIONAL ||
        integer_field(masks, LOCAL_MASK_TYPE) == BIDIRECTIONAL)
        return LM_UNSUPPORTED(self->error, "bidirectional attention is not supported");
    self->metadata->sliding_window = integer_field(masks, WINDOW);
    for (lm_field field; midge_lm_next_field(&message, &field);) {
        if (field.number == STATE && integer_field(field.contents, STATE_TYPE) > LAST_GLOBAL_CACHE)
            self->metadata->overwrites_cache = true;
    }
    return MIDGE_OK;
}

midge_status midge_lm_read_metadata(const lm_container *container, lm_metadata *metadata,
                                    midge_lm_info *info, midge_error *error) {
    const reader self = {metadata, info, error};
    bool is_damaged = false;
    metadata->sampling = (midge_sampling)MIDGE_SAMPLING_INIT;
    info->sampling = &metadata->sampling;
    info->stops = metadata->stops;

    LM_TRY(midge_lm_read_part(container, LM_METADATA, &metadata->bytes, error));
    metadata->tokens = calloc(metadata->bytes.size + 1, sizeof *metadata->tokens);
    if (!metadata->tokens)
        return LM_NO_MEMORY(error);
    const lm_message message = {metadata->bytes, &is_damaged};
    LM_TRY(is_llm_parameters(message) ? read_llm_parameters(&self, message)
                                      : read_llm_metadata(&self, message));

    midge_string executor;
    midge_status status = midge_lm_read_part(container, LM_EXECUTOR_METADATA, &executor, error);
    if (status == MIDGE_OK)
        status = read_executor_metadata(&self, (lm_message){executor, &is_damaged});
    free((void *)executor.bytes);
    return is_damaged ? LM_DAMAGED(error, "the metadata is damaged") : status;
}

void midge_lm_release_metadata(lm_metadata *metadata) {
    free((void *)metadata->bytes.bytes);
    free(metadata->tokens);
}
