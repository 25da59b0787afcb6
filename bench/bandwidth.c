// Usage: bandwidth THREADS. Prints the most bytes a second that this many threads read from memory.

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "os/os.h"
#include "os/pool.h"

enum { ALL_BYTES = 512 << 20, MOST_STREAMS = 8, TRIES = 3 };

// Reading one word of a cache line brings in all of it.
typedef struct {
    uint64_t words[8];
} line;

typedef struct {
    const line *lines;
    size_t streams; // Each thread reads this many places at once, which is faster than one.
    size_t length;  // Of a stream.
} reading;

static void read_streams(const void *argument, uint32_t task, uint32_t worker) {
    (void)worker;
    const reading job = *(const reading *)argument;
    const line *own = job.lines + task * job.streams * job.length;
    uint64_t seen = 0;
    for (size_t i = 0; i < job.length; i++) {
        for (size_t stream = 0; stream < job.streams; stream++)
            seen |= own[stream * job.length + i].words[0];
    }
    __asm__ volatile("" : : "r"(seen));
}

static double best_rate(const line *lines, midge_parallel *pool, uint32_t threads) {
    double best = 0;
    for (size_t i = 0; i < (size_t)MOST_STREAMS * TRIES; i++) {
        // An odd length keeps the streams out of each other's sets in the cache.
        const size_t streams = i % MOST_STREAMS + 1, most = ALL_BYTES / sizeof(line) / threads;
        const reading job = {lines, streams, (most / streams - 1024) | 1};
        const uint64_t start = midge_os_now();
        midge_parallel_for(pool, read_streams, &job, threads);
        const double bytes = (double)(threads * streams * job.length * sizeof(line));
        const double rate = 1e9 * bytes / (double)(midge_os_now() - start);
        best = rate > best ? rate : best;
    }
    return best;
}

int main(int argc, char **argv) {
    const long threads = argc == 2 ? strtol(argv[1], NULL, 10) : 0;
    if (threads < 1 || threads > 256) {
        fputs("usage: bandwidth THREADS, with 1 to 256 threads\n", stderr);
        return 2;
    }
    line *lines = midge_os_allocate(ALL_BYTES); // It has huge pages, as packed weights do.
    midge_parallel *pool = NULL;
    const bool is_ready =
        lines && (threads == 1 || midge_pool_create((uint32_t)threads, &pool, NULL) == MIDGE_OK);
    if (is_ready)
        printf("%.4g\n", best_rate(memset(lines, 1, ALL_BYTES), pool, (uint32_t)threads));
    else
        fputs("bandwidth: there is not enough memory, or a thread cannot start\n", stderr);
    midge_pool_free(pool);
    midge_os_release(lines);
    return !is_ready;
}
