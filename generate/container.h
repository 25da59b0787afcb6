// The file that holds a language model's parts. litertlm.c and task.c list its sections.

#ifndef MIDGE_GENERATE_CONTAINER_H
#define MIDGE_GENERATE_CONTAINER_H

#include "support.h"

enum { LM_MAX_SECTIONS = 64 };

// What a section is for.
typedef enum lm_part {
    LM_MAIN_MODEL,
    LM_EMBEDDER,
    LM_PER_LAYER_EMBEDDER,
    LM_SENTENCEPIECE,
    LM_HUGGING_FACE_TOKENIZER,
    LM_METADATA,
    LM_EXECUTOR_METADATA,
    LM_UNUSED_PART, // Such as a vision encoder. It is also the number of the others.
} lm_part;

typedef struct lm_container {
    const char *path;     // NULL for a file in memory.
    const uint8_t *bytes; // NULL for a file on disk.
    uint64_t size;
    midge_lm_format format;
    midge_lm_section sections[LM_MAX_SECTIONS];
    size_t section_count;
    const midge_lm_section *parts[LM_UNUSED_PART]; // The first section of each kind, or NULL.
} lm_container;

// Finds the format and the sections. The caller has set `path`, or `bytes` and `size`.
midge_status midge_lm_list_sections(lm_container *container, midge_error *error);

// Reads a part into memory, which the caller frees. The result is empty if there is no such part.
midge_status midge_lm_read_part(const lm_container *container, lm_part part, midge_string *contents,
                                midge_error *error);

// The model is NULL if there is no such part.
midge_status midge_lm_open_part(const lm_container *container, lm_part part, midge_model **model,
                                midge_error *error);

// For the readers of each format ------------------------------------------------------------------

midge_status midge_lm_list_litertlm(lm_container *container, midge_error *error);
midge_status midge_lm_list_task(lm_container *container, midge_error *error);

// `what` names the bytes in the error, should the file be too short for them.
midge_status midge_lm_read(const lm_container *container, const char *what, uint64_t offset,
                           size_t size, void *bytes, midge_error *error);

// Which of the models a name such as "tf_lite_embedder" stands for, in upper or lower case.
lm_part midge_lm_model_named(midge_string name);

// Fails if the section is outside the file or overlaps another.
midge_status midge_lm_add_section(lm_container *container, lm_part part, midge_string name,
                                  uint64_t offset, uint64_t size, midge_error *error);

#endif
