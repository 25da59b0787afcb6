// A mock of an Ethos-U. Like the real one, it knows only the address of its scratch memory, and
// offsets that were fixed when its model was compiled. It adds 1 to each element.

#include <midge/custom.h>

enum { INPUT_OFFSET = 16, OUTPUT_OFFSET = 40, COUNT = 8 };

static const char *run(const midge_custom_call *call) {
    int8_t *scratch = call->inputs[1].data;
    for (size_t i = 0; i < COUNT; i++)
        scratch[OUTPUT_OFFSET + i] = (int8_t)(scratch[INPUT_OFFSET + i] + 1);
    return NULL;
}

static const midge_custom_operator mock = {sizeof mock, "ethos-u", .run = run};

const midge_custom_operator *const midge_custom_operators[] = {&mock, NULL};
