// The sections of a .litertlm file. It starts with "LITERTLM", a version of three 32-bit numbers,
// 4 bytes of padding, and the 64-bit end of its header. The rest of the header is a FlatBuffer.

#include <stdlib.h>
#include <string.h>

#include "container.h"

enum { PREFIX_BYTES = 32, MOST_HEADER_BYTES = 1 << 20 };

// Fields of the header's tables, and values of its enums.
enum { ROOT_SECTIONS = 1, SECTIONS_OBJECTS = 0 };
enum { SECTION_ITEMS, SECTION_BEGIN, SECTION_END, SECTION_TYPE };
enum { ITEM_KEY, ITEM_TYPE, ITEM_VALUE, STRING_ITEM = 9 };
enum { MODEL_SECTION = 3, WEIGHTS_SECTION = 7 };

// The FlatBuffer ----------------------------------------------------------------------------------

// Reading past its end gives zeros, and marks it as damaged. The position 0 stands for "absent".
typedef struct {
    const uint8_t *bytes;
    size_t size;
    bool is_damaged;
} header;

static uint64_t number_at(header *self, uint64_t position, size_t size) {
    if (midge_lm_fits(position, size, self->size))
        return midge_lm_load(self->bytes + position, size);
    self->is_damaged = true;
    return 0;
}

static uint64_t field_position(header *self, uint64_t table, uint64_t field) {
    if (!table)
        return 0;
    const uint64_t vtable = table - (uint64_t)(int32_t)number_at(self, table, 4);
    const uint64_t slot = 4 + 2 * field;
    const uint64_t offset =
        slot < number_at(self, vtable, 2) ? number_at(self, vtable + slot, 2) : 0;
    return offset ? table + offset : 0;
}

static uint64_t number_field(header *self, uint64_t table, uint64_t field, size_t size) {
    const uint64_t position = field_position(self, table, field);
    return position ? number_at(self, position, size) : 0;
}

// The position of the table, vector or string that a field points to.
static uint64_t follow_field(header *self, uint64_t table, uint64_t field) {
    const uint64_t position = field_position(self, table, field);
    return position ? position + number_at(self, position, 4) : 0;
}

static size_t vector_length(header *self, uint64_t vector, uint64_t item_size) {
    const uint64_t length = vector ? number_at(self, vector, 4) : 0;
    self->is_damaged |= length && !midge_lm_fits(vector + 4, length * item_size, self->size);
    return self->is_damaged ? 0 : (size_t)length;
}

static uint64_t table_in_vector(header *self, uint64_t vector, uint64_t index) {
    const uint64_t position = vector + 4 + 4 * index;
    return position + number_at(self, position, 4);
}

static midge_string string_field(header *self, uint64_t table, uint64_t field) {
    const uint64_t string = follow_field(self, table, field);
    const size_t size = vector_length(self, string, 1);
    return (midge_string){size ? (const char *)self->bytes + string + 4 : "", size};
}

// Sections ----------------------------------------------------------------------------------------

// The value of a section's item "model_type", which says what model it is or belongs to.
static midge_string model_type_of(header *self, uint64_t section) {
    static const char key[] = "model_type", usual[] = "tf_lite_prefill_decode";
    const uint64_t items = follow_field(self, section, SECTION_ITEMS);
    for (size_t i = 0, count = vector_length(self, items, 4); i < count; i++) {
        const uint64_t item = table_in_vector(self, items, i);
        const midge_string name = string_field(self, item, ITEM_KEY);
        if (name.size == sizeof key - 1 && !memcmp(name.bytes, key, name.size) &&
            number_field(self, item, ITEM_TYPE, 1) == STRING_ITEM)
            return string_field(self, follow_field(self, item, ITEM_VALUE), 0);
    }
    return (midge_string){usual, sizeof usual - 1};
}

static midge_status add_litertlm_section(lm_container *container, header *self, uint64_t section,
                                         midge_error *error) {
    static const struct {
        uint64_t type;
        const char *name;
        lm_part part;
    } kinds[] = {
        {4, "sentencepiece_tokenizer", LM_SENTENCEPIECE},
        {5, "llm_metadata", LM_METADATA},
        {6, "hugging_face_tokenizer", LM_HUGGING_FACE_TOKENIZER},
        {WEIGHTS_SECTION, "weights", LM_UNUSED_PART},
        {9, "executor_metadata", LM_EXECUTOR_METADATA},
    };
    const uint64_t begin = number_field(self, section, SECTION_BEGIN, 8);
    const uint64_t end = number_field(self, section, SECTION_END, 8);
    const uint64_t type = number_field(self, section, SECTION_TYPE, 1);
    const midge_string model_type = model_type_of(self, section);
    if (self->is_damaged)
        return MIDGE_OK; // The caller reports it.
    if (begin < PREFIX_BYTES + self->size || end < begin)
        return LM_DAMAGED(error, "section %zu cannot be from byte %llu to byte %llu",
                          container->section_count, (unsigned long long)begin,
                          (unsigned long long)end);

    const lm_part model = midge_lm_model_named(model_type);
    if (type == MODEL_SECTION)
        return midge_lm_add_section(container, model, model_type, begin, end - begin, error);
    if (type == WEIGHTS_SECTION && model != LM_UNUSED_PART)
        return LM_UNSUPPORTED(error, "weights in a section of their own are not supported");
    const char *name = "other";
    lm_part part = LM_UNUSED_PART;
    for (size_t i = 0; i < LM_COUNT(kinds); i++) {
        if (kinds[i].type == type) {
            name = kinds[i].name;
            part = model == LM_MAIN_MODEL ? kinds[i].part : LM_UNUSED_PART;
        }
    }
    return midge_lm_add_section(container, part, (midge_string){name, strlen(name)}, begin,
                                end - begin, error);
}

static midge_status add_litertlm_sections(lm_container *container, header *self,
                                          midge_error *error) {
    const uint64_t root = number_at(self, 0, 4);
    const uint64_t sections =
        follow_field(self, follow_field(self, root, ROOT_SECTIONS), SECTIONS_OBJECTS);
    for (size_t i = 0; i < vector_length(self, sections, 4); i++)
        LM_TRY(add_litertlm_section(container, self, table_in_vector(self, sections, i), error));
    return self->is_damaged ? LM_DAMAGED(error, "the header is damaged") : MIDGE_OK;
}

midge_status midge_lm_list_litertlm(lm_container *container, midge_error *error) {
    uint8_t prefix[PREFIX_BYTES];
    LM_TRY(midge_lm_read(container, "the header", 0, sizeof prefix, prefix, error));
    const uint64_t version = midge_lm_load(prefix + 8, 4), end = midge_lm_load(prefix + 24, 8);
    if (version != 1)
        return LM_UNSUPPORTED(error, "the file has version %u of the format, and Midge reads 1",
                              (unsigned)version);
    if (end <= PREFIX_BYTES || end > MOST_HEADER_BYTES)
        return LM_DAMAGED(error, "the header is damaged: it cannot end at byte %llu",
                          (unsigned long long)end);
    const size_t size = (size_t)end - PREFIX_BYTES;
    uint8_t *bytes = malloc(size);
    if (!bytes)
        return LM_NO_MEMORY(error);
    midge_status status = midge_lm_read(container, "the header", PREFIX_BYTES, size, bytes, error);
    if (status == MIDGE_OK)
        status = add_litertlm_sections(container, &(header){bytes, size}, error);
    free(bytes);
    return status;
}
