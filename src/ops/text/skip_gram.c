// SKIP_GRAM lists the n-grams of a sentence, which may skip words. Each is its words joined by
// spaces.

#include <string.h>

#include "ops/op.h"

typedef struct {
    uint32_t start;
    uint32_t size;
} word;

// A post-order walk over the tree of n-grams, in which a child is its parent plus one word.
typedef struct {
    const char *sentence;
    word *words;
    uint32_t word_count;
    uint32_t full_size; // The n of the n-grams, in words.
    int32_t max_skip;
    bool includes_shorter;

    uint32_t *chosen; // The indices of the current gram's words.
    uint32_t size;
    uint32_t candidate; // The next word that might extend the gram.
    char *text;         // The gram, with a space in front of each word.
    size_t text_size;
} walk;

static bool is_space(char byte) {
    return byte == ' ' || (byte >= '\t' && byte <= '\r');
}

// As in LiteRT, a space at the very start belongs to the first word, which is then dropped unless
// it is also the last.
static uint32_t split_words(midge_string sentence, word *words) {
    uint32_t count = 0, start = 0;
    for (uint32_t end = 1; end <= sentence.size; end++) {
        const bool is_last = end == sentence.size;
        if (!is_last && !is_space(sentence.bytes[end]))
            continue;
        if (end > start && (is_last || !is_space(sentence.bytes[start])))
            words[count++] = (word){start, end - start};
        start = end + 1;
    }
    return count;
}

// Extends a gram only if enough words remain to complete it, so the work is proportional to the
// output.
static bool can_extend(const walk *self) {
    const uint32_t needed = self->includes_shorter ? 1 : self->full_size - self->size;
    return self->size < self->full_size && self->candidate + needed <= self->word_count &&
           (self->size == 0 ||
            (int32_t)(self->candidate - self->chosen[self->size - 1] - 1) <= self->max_skip);
}

static void extend(walk *self) {
    const word next = self->words[self->candidate];
    self->chosen[self->size++] = self->candidate++;
    self->text[self->text_size] = ' ';
    memcpy(self->text + self->text_size + 1, self->sentence + next.start, next.size);
    self->text_size += 1 + next.size;
}

static void drop_last_word(walk *self) {
    const uint32_t last = self->chosen[--self->size];
    self->text_size -= 1 + self->words[last].size;
    self->candidate = last + 1;
}

// Moves to the next gram. Before the first and after the last, the present gram is empty.
static bool advance_walk(walk *self) {
    do {
        if (self->size)
            drop_last_word(self);
        while (can_extend(self))
            extend(self);
    } while (self->size && self->size < self->full_size && !self->includes_shorter);
    return self->size != 0;
}

static midge_string next_gram(const void *argument, size_t index) {
    walk *self = *(walk *const *)argument;
    if (index == 0)
        self->text_size = self->size = self->candidate = 0;
    advance_walk(self);
    return (midge_string){self->text + 1, self->text_size - 1};
}

static midge_status give_grams(midge_node *node, walk *self) {
    midge_shape shape = {.rank = 1};
    for (uint64_t bytes = 0; advance_walk(self); shape.dims[0]++) {
        bytes += sizeof(int32_t) + self->text_size - 1;
        if (bytes > MIDGE_MAX_TENSOR_BYTES)
            return midge_unsupported(node, "has grams past the limit of 2 GiB for a tensor");
    }
    return midge_give_strings(node, 0, &shape, next_gram, &self);
}

static midge_status prepare_skip_gram(midge_node *node) {
    midge_tensor input = midge_node_input(node, 0);
    const midge_tensor output = midge_node_output(node, 0);
    MIDGE_TRY(midge_expect_type(node, &output, MIDGE_STRING));
    if (midge_shape_count(&input.shape) > 1)
        return midge_unsupported_tensor(node, &input, "has shape %p, expected one sentence",
                                        midge_as_text(&input.shape));
    MIDGE_TRY(midge_node_read(node, &input));
    const midge_string sentence = midge_string_at(&input, 0);

    midge_memory *memory = node->graph->memory;
    const size_t most_words = (sentence.size + 1) / 2;
    walk self = {
        .sentence = sentence.bytes,
        .words = midge_allocate(memory, MIDGE_TEMPORARY, most_words, sizeof(word)),
        .full_size = (uint32_t)midge_option(node, TFL_SKIP_GRAM_OPTIONS_NGRAM_SIZE),
        .max_skip = midge_option(node, TFL_SKIP_GRAM_OPTIONS_MAX_SKIP_SIZE),
        .includes_shorter = midge_option(node, TFL_SKIP_GRAM_OPTIONS_INCLUDE_ALL_NGRAMS),
        .chosen = midge_allocate(memory, MIDGE_TEMPORARY, most_words, sizeof(uint32_t)),
        .text = midge_allocate(memory, MIDGE_TEMPORARY, sentence.size + 1, 1),
    };
    if (!self.words || !self.chosen || !self.text)
        return MIDGE_ERROR_MEMORY;
    self.word_count = split_words(sentence, self.words);
    if (self.word_count < self.full_size) // A short sentence gives no grams, not even shorter ones.
        self.full_size = 0;
    return give_grams(node, &self);
}

// Limits of SKIP_GRAM: the input is one sentence.
static const midge_op_def skip_gram = {TFL_OP_SKIP_GRAM, {1, 1, 1}, .prepare = prepare_skip_gram};

const midge_operator midge_op_skip_gram = {&skip_gram, MIDGE_SET(MIDGE_STRING)};
