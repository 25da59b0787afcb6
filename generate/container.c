#include "container.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_PART_BYTES = 256 << 20 }; // For a tokenizer or metadata.

midge_lm_format midge_lm_format_of(const void *bytes, size_t size) {
    const char *start = bytes;
    if (!start || size < 8)
        return MIDGE_LM_UNKNOWN;
    if (!memcmp(start, "LITERTLM", 8))
        return MIDGE_LM_LITERTLM;
    if (!memcmp(start + 4, "TFL3", 4))
        return MIDGE_LM_TFLITE;
    // MediaPipe may put four zeros before the zip archive.
    return !memcmp(start, "PK\3\4", 4) || !memcmp(start, "\0\0\0\0PK\3\4", 8) ? MIDGE_LM_TASK
                                                                              : MIDGE_LM_UNKNOWN;
}

static midge_status check_in_file(const lm_container *container, const char *what, uint64_t offset,
                                  uint64_t size, midge_error *error) {
    if (midge_lm_fits(offset, size, container->size))
        return MIDGE_OK;
    return LM_DAMAGED(error,
                      "the file is cut short or damaged: it has %llu bytes, but %s is %llu bytes "
                      "from byte %llu",
                      (unsigned long long)container->size, what, (unsigned long long)size,
                      (unsigned long long)offset);
}

midge_status midge_lm_read(const lm_container *container, const char *what, uint64_t offset,
                           size_t size, void *bytes, midge_error *error) {
    LM_TRY(check_in_file(container, what, offset, size, error));
    if (container->path)
        return midge_read_part(container->path, offset, size, bytes, NULL, error);
    if (size)
        memcpy(bytes, container->bytes + offset, size);
    return MIDGE_OK;
}

static bool is_same_but_for_case(midge_string name, const char *lower_case) {
    if (name.size != strlen(lower_case))
        return false;
    for (size_t i = 0; i < name.size; i++) {
        const char c = name.bytes[i];
        if ((c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c) != lower_case[i])
            return false;
    }
    return true;
}

lm_part midge_lm_model_named(midge_string name) {
    static const char *const names[] = {
        [LM_MAIN_MODEL] = "tf_lite_prefill_decode",
        [LM_EMBEDDER] = "tf_lite_embedder",
        [LM_PER_LAYER_EMBEDDER] = "tf_lite_per_layer_embedder",
    };
    for (size_t i = 0; i < LM_COUNT(names); i++) {
        if (is_same_but_for_case(name, names[i]))
            return (lm_part)i;
    }
    return LM_UNUSED_PART;
}

midge_status midge_lm_add_section(lm_container *container, lm_part part, midge_string name,
                                  uint64_t offset, uint64_t size, midge_error *error) {
    if (container->section_count == LM_MAX_SECTIONS)
        return LM_UNSUPPORTED(error, "the file has more than %d sections, which is the limit",
                              LM_MAX_SECTIONS);
    midge_lm_section *section = &container->sections[container->section_count];
    *section = (midge_lm_section){.offset = offset, .size = size};
    for (size_t i = 0; i < LM_MIN(name.size, sizeof section->name - 1); i++)
        section->name[i] =
            (char)(name.bytes[i] >= ' ' && name.bytes[i] <= '~' ? name.bytes[i] : '?');
    LM_TRY(check_in_file(container, section->name, offset, size, error));
    for (const midge_lm_section *other = container->sections; other != section; other++) {
        if (offset < other->offset + other->size && other->offset < offset + size)
            return LM_DAMAGED(error, "the sections %s and %s overlap", other->name, section->name);
    }
    container->section_count++;
    if (part != LM_UNUSED_PART && !container->parts[part])
        container->parts[part] = section;
    return MIDGE_OK;
}

midge_status midge_lm_list_sections(lm_container *container, midge_error *error) {
    uint8_t start[8];
    if (container->path)
        LM_TRY(midge_read_part(container->path, 0, 0, NULL, &container->size, error));
    const size_t size = (size_t)LM_MIN(container->size, sizeof start);
    LM_TRY(midge_lm_read(container, "its start", 0, size, start, error));
    container->format = midge_lm_format_of(start, size);
    switch (container->format) {
    case MIDGE_LM_LITERTLM:
        return midge_lm_list_litertlm(container, error);
    case MIDGE_LM_TASK:
        return midge_lm_list_task(container, error);
    case MIDGE_LM_TFLITE:
        return midge_lm_add_section(container, LM_MAIN_MODEL, (midge_string){"model", 5}, 0,
                                    container->size, error);
    default:
        return LM_DAMAGED(error, "this is not a .litertlm, .task or .tflite file");
    }
}

midge_status midge_lm_read_part(const lm_container *container, lm_part part, midge_string *contents,
                                midge_error *error) {
    const midge_lm_section *section = container->parts[part];
    *contents = (midge_string){0};
    if (!section || !section->size)
        return MIDGE_OK;
    if (section->size > MOST_PART_BYTES)
        return LM_UNSUPPORTED(error, "%s has %llu bytes, and the limit is %d", section->name,
                              (unsigned long long)section->size, MOST_PART_BYTES);
    char *bytes = malloc((size_t)section->size);
    if (!bytes)
        return LM_NO_MEMORY(error);
    *contents = (midge_string){bytes, (size_t)section->size};
    return midge_lm_read(container, section->name, section->offset, contents->size, bytes, error);
}

midge_status midge_lm_open_part(const lm_container *container, lm_part part, midge_model **model,
                                midge_error *error) {
    const midge_lm_section *section = container->parts[part];
    *model = NULL;
    if (!section)
        return MIDGE_OK;
    if (!container->path)
        return midge_model_from_bytes(container->bytes + section->offset, (size_t)section->size,
                                      model, error);
    if (container->format == MIDGE_LM_TFLITE) // It may have weights in other files.
        return midge_model_open(container->path, model, error);
    return midge_model_open_part(container->path, section->offset, section->size, model, error);
}
