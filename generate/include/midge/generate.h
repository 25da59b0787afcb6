// Generates text with a language model. It takes and gives token numbers: the caller tokenises.
// This is a library of its own, midge_generate. docs/language-models.md is the guide.
//
//     midge_lm *lm;
//     midge_generator *generator;
//     if (midge_lm_open("model.litertlm", &lm, &error) ||
//         midge_generator_create(lm, NULL, &generator, &error) ||
//         midge_generator_start(generator, prompt, prompt_length, NULL, &error))
//         return puts(error.message);
//     int32_t token;
//     while (!midge_generator_next(generator, &token, &error) && token >= 0)
//         printf("%d\n", token);
//
// Any number of threads may share a midge_lm. A generator serves one thread at a time.

#ifndef MIDGE_GENERATE_H
#define MIDGE_GENERATE_H

#include "midge/midge.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct midge_lm midge_lm;               // A language model.
typedef struct midge_generator midge_generator; // One conversation, with its cache.

// Sampling ----------------------------------------------------------------------------------------

typedef struct midge_token_sequence {
    const int32_t *tokens;
    size_t count;
} midge_token_sequence;

// How to choose each token. Start from MIDGE_SAMPLING_INIT, which is greedy, or from the model's
// own in midge_lm_info. The logits are divided by the temperature, and then cut by top_k and top_p
// in that order. Later releases add fields at the end.
typedef struct midge_sampling {
    size_t size;       // sizeof(midge_sampling).
    float temperature; // 0 always takes the likeliest token.
    uint32_t top_k;    // Keeps this many of the likeliest tokens. 0 keeps all.
    float top_p;       // Keeps the fewest tokens whose probabilities add up to this. 1 keeps all.
    uint64_t seed;     // The same seed and logits give the same tokens.

    // Tokens and sequences of tokens that end a reply, beside those that the model gives by number.
    // They are left out of the reply. If several end at once, only the shortest is left out.
    const int32_t *stop_tokens;
    size_t stop_token_count;
    const midge_token_sequence *stop_sequences;
    size_t stop_sequence_count;
    bool ignore_stop_tokens; // No token ends the reply, as a benchmark needs.
} midge_sampling;

// clang-format off
#define MIDGE_SAMPLING_INIT {sizeof(midge_sampling), 0, 0, 1, 0, NULL, 0, NULL, 0, false}
// clang-format on

// Models ------------------------------------------------------------------------------------------

typedef enum midge_lm_format {
    MIDGE_LM_UNKNOWN = 0,
    MIDGE_LM_TFLITE = 1,
    MIDGE_LM_LITERTLM = 2,
    MIDGE_LM_TASK = 3,
} midge_lm_format;

// Tells a file's format from its first 8 bytes.
MIDGE_API midge_lm_format midge_lm_format_of(const void *bytes, size_t size);

// Opens a .litertlm, a .task or a .tflite file in place, as midge_model_open does.
MIDGE_API midge_status midge_lm_open(const char *path, midge_lm **lm, midge_error *error);

// The same for a file in memory. The bytes must outlive the model and its generators.
MIDGE_API midge_status midge_lm_from_bytes(const void *bytes, size_t size, midge_lm **lm,
                                           midge_error *error);

// Releases the caller's reference. The model's generators keep working. Accepts NULL.
MIDGE_API void midge_lm_free(midge_lm *lm);

// A file gives a start, stop or padding token either by number or as text, and it may be several
// tokens long. Both are empty if the file has none.
typedef struct midge_lm_marker {
    const int32_t *tokens;
    size_t token_count;
    midge_string text;
} midge_lm_marker;

// What goes before and after a message, for a model without a chat template.
typedef struct midge_lm_affixes {
    midge_string prefix;
    midge_string suffix;
} midge_lm_affixes;

typedef enum midge_tokenizer_kind {
    MIDGE_NO_TOKENIZER = 0,
    MIDGE_SENTENCEPIECE = 1, // A SentencePiece model.
    MIDGE_HUGGING_FACE = 2,  // The size of a tokenizer.json in 8 bytes, and then that file in zlib.
} midge_tokenizer_kind;

// A part of the file.
typedef struct midge_lm_section {
    char name[64]; // Such as "tf_lite_prefill_decode". It is printable ASCII.
    uint64_t offset;
    uint64_t size;
} midge_lm_section;

// Text is as in the file, so it may not be valid UTF-8. Later releases add fields at the end.
typedef struct midge_lm_info {
    midge_lm_format format;
    const midge_lm_section *sections;
    size_t section_count;
    const midge_lm_section *main_model; // The one with the prefill and decode signatures.

    int32_t vocabulary_size;
    int32_t context_length;         // The most tokens in a prompt and its reply together.
    uint64_t cache_bytes;           // The size of a generator's cache when the context is full.
    const int32_t *prefill_lengths; // The lengths of the prefill signatures, shortest first.
    size_t prefill_length_count;

    midge_tokenizer_kind tokenizer_kind;
    midge_string tokenizer;
    midge_string chat_template; // In Jinja.
    midge_lm_affixes system, user, assistant;
    midge_lm_marker start; // Goes before every prompt. The caller puts it there.
    midge_lm_marker padding;
    const midge_lm_marker *stops;
    size_t stop_count;
    const midge_sampling *sampling; // What the file recommends, or else greedy.

    // Whether the cache has a place for each position, unlike a ring buffer or a recurrent state. A
    // reply can then go back to an earlier position, and the padding token does not matter.
    bool keeps_every_position;
} midge_lm_info;

// The result lasts as long as the model.
MIDGE_API const midge_lm_info *midge_lm_describe(const midge_lm *lm);

// Generating --------------------------------------------------------------------------------------

// Zero is every field's default, and later releases add fields at the end.
typedef struct midge_generator_options {
    size_t size; // sizeof(midge_generator_options).

    // For each interpreter that the generator makes: the threads, instruction set and so on. The
    // generator chooses the signatures, shapes and bound buffers. `max_memory` limits each
    // interpreter, and the cache. What these options point to must outlive the generator.
    const midge_options *interpreter;

    // Is told of each step of the main model. It must outlive the generator.
    const midge_profiler *profiler;

    // The number of the padding token, if the file gives only its text. A model with a sliding or
    // recurrent cache that ignores neither this token nor 0 takes the end of a prompt more slowly,
    // one token at a time.
    const int32_t *padding_token;
} midge_generator_options;

// `options` may be NULL. The system gives the cache its memory as the context fills.
MIDGE_API midge_status midge_generator_create(midge_lm *lm, const midge_generator_options *options,
                                              midge_generator **generator, midge_error *error);

// Accepts NULL.
MIDGE_API void midge_generator_free(midge_generator *generator);

// Starts a reply to a prompt. In a chat, the prompt is the whole conversation so far: the tokens
// that it shares with the start of the last prompt and reply are not computed again. A NULL
// `sampling` means the model's own.
//
// This only checks and copies its arguments. It fails, and changes nothing, if the prompt is empty,
// is longer than the context, or has a token that is not in the vocabulary.
MIDGE_API midge_status midge_generator_start(midge_generator *generator, const int32_t *prompt,
                                             size_t length, const midge_sampling *sampling,
                                             midge_error *error);

// What midge_generator_next gives in place of a token, from the end of the reply on.
#define MIDGE_REPLY_STOPPED (-1) // The model has chosen a stop token or sequence.
#define MIDGE_CONTEXT_FULL (-2)  // There is no room for another token.

// Chooses the reply's next token. The first call after a start also computes the prompt. If a token
// may be the start of a stop sequence, this computes further tokens until it knows. After a
// failure, the generator can still continue or start again.
MIDGE_API midge_status midge_generator_next(midge_generator *generator, int32_t *token,
                                            midge_error *error);

// The model's score for each token of the vocabulary to come next. They are valid until the next
// call on this generator. To sample in your own way, add a token to the prompt and start again.
MIDGE_API midge_status midge_generator_logits(midge_generator *generator, const float **logits,
                                              midge_error *error);

// How many tokens of the prompt and reply are in the cache, and need no computing.
MIDGE_API size_t midge_generator_cached(const midge_generator *generator);

// Makes the two functions that compute fail with MIDGE_ERROR_CANCELLED, from now until the next
// start. Any thread or signal handler may call this.
MIDGE_API void midge_generator_cancel(midge_generator *generator);

#ifdef __cplusplus
}
#endif

#endif
