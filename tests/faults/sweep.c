#include "sweep.h"

#include <stdio.h>

#include "heap.h"

size_t max_memory;

static struct {
    const scenario *scenario;
    jmp_buf end;
    uint64_t results; // FNV-1a.
    size_t bytes_wanted;
} current;

void observe(const void *bytes, size_t size) {
    for (size_t i = 0; i < size; i++)
        current.results = (current.results ^ ((const uint8_t *)bytes)[i]) * 0x100000001b3;
}

static void take_figure(const char *message) {
    static const char start[] = "the model needs at least ";
    char end[64];
    snprintf(end, sizeof end, " bytes of memory, and max_memory is %zu", max_memory);
    assert_contains(message, start);
    assert_contains(message, end);
    current.bytes_wanted = strtoul(message + strlen(start), NULL, 10);
    assert_true(current.bytes_wanted > max_memory);
}

bool must_repeat(bool has_worked, const char *message, const char *call) {
    const bool had_fault = heap.refusals > 0;
    heap.refusals = 0;
    if (has_worked && had_fault && !current.scenario->falls_back)
        fail_msg("%s hid the refusal of request %zu", call, heap.first_refused);
    if (has_worked)
        return false;
    if (max_memory)
        take_figure(message);
    else if (!had_fault ||
             (message && !strstr(message, "out of memory") && !strstr(message, "cannot start")))
        fail_msg("%s, with request %zu refused: %s", call, heap.first_refused,
                 message ? message : "no message");
    if (max_memory || heap.end_refused == SIZE_MAX)
        longjmp(current.end, 1);
    return true;
}

// Returns its results, or 0 if it has ended early.
static uint64_t play(const scenario *self, size_t first_refused, size_t end_refused) {
    const size_t bytes = heap.live_bytes, blocks = heap.live_blocks;
    heap = (struct heap){bytes, blocks, bytes, 0, first_refused, end_refused};
    current.scenario = self;
    current.results = 0xcbf29ce484222325;
    if (setjmp(current.end))
        current.results = 0;
    else
        self->play(self->argument);
    self->clean_up();
    heap.end_refused = 0;
    if (heap.live_blocks != blocks)
        fail_msg("%zu bytes leak, with request %zu refused and max_memory %zu",
                 heap.live_bytes - bytes, first_refused, max_memory);
    return current.results;
}

void sweep_faults(const scenario *self) {
    max_memory = 0;
    const uint64_t usual = play(self, 0, 0);
    const size_t requests = heap.requests;
    assert_true(requests > 0);
    for (size_t number = 0; number < requests; number++) {
        if (play(self, number, number + 1) != usual)
            fail_msg("the results differ, with request %zu refused", number);
        const uint64_t results = play(self, number, SIZE_MAX);
        assert_true(results == 0 || (self->falls_back && results == usual));
    }
}

void sweep_budgets(const scenario *self, size_t overhead) {
    max_memory = 0;
    const uint64_t usual = play(self, 0, 0);
    uint64_t results = 0;
    for (max_memory = 1; !results; max_memory = current.bytes_wanted) {
        results = play(self, 0, 0);
        assert_in_range(heap.peak_bytes - heap.live_bytes, 0, max_memory + overhead);
        assert_true(max_memory > 1 || !results);
    }
    assert_int_equal(results, usual);
}
