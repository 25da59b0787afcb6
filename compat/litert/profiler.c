#define _POSIX_C_SOURCE 200809L // For clock_gettime.

#include "profiler.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "support.h"

struct LiteRtProfilerT {
    ProfiledEventData *events;
    int count;
    int room;
    bool is_started;
    bool is_in_event;           // More steps may be added to the last event.
    uint64_t event_nanoseconds; // The time of the last event so far.
};

bool lrt_is_profiling(LiteRtProfiler profiler) {
    return profiler && profiler->is_started;
}

uint64_t lrt_nanoseconds(void *unused) {
    (void)unused;
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000u + (uint64_t)now.tv_nsec;
}

void lrt_record_step(LiteRtProfiler profiler, const char *tag, size_t subgraph, size_t node,
                     uint64_t nanoseconds) {
    if (!profiler->is_in_event || profiler->events[profiler->count - 1].event_metadata1 != node) {
        profiler->is_in_event = profiler->count < profiler->room;
        if (!profiler->is_in_event)
            return;
        profiler->event_nanoseconds = 0;
        profiler->events[profiler->count++] = (ProfiledEventData){
            .tag = tag,
            .event_type = OPERATOR_INVOKE_EVENT,
            .start_timestamp_us = (lrt_nanoseconds(NULL) - nanoseconds) / 1000,
            .event_metadata1 = node,
            .event_metadata2 = subgraph,
            .event_source = TFLITE_INTERPRETER,
        };
    }
    profiler->event_nanoseconds += nanoseconds;
    profiler->events[profiler->count - 1].elapsed_time_us =
        (profiler->event_nanoseconds + 500) / 1000;
}

void lrt_record_end_of_run(LiteRtProfiler profiler) {
    profiler->is_in_event = false;
}

LiteRtStatus LiteRtCreateProfiler(int size, LiteRtProfiler *profiler) {
    LRT_REQUIRE(size > 0 && profiler);
    ProfiledEventData *events = calloc((size_t)size, sizeof *events);
    LiteRtProfiler self = events ? malloc(sizeof *self) : NULL;
    if (!self) {
        free(events);
        return LRT_NO_MEMORY;
    }
    *self = (struct LiteRtProfilerT){.events = events, .room = size};
    *profiler = self;
    return kLiteRtStatusOk;
}

void LiteRtDestroyProfiler(LiteRtProfiler profiler) {
    if (profiler)
        free(profiler->events);
    free(profiler);
}

LiteRtStatus LiteRtStartProfiler(LiteRtProfiler profiler) {
    LRT_TRY(LiteRtResetProfiler(profiler));
    profiler->is_started = true;
    return kLiteRtStatusOk;
}

LiteRtStatus LiteRtStopProfiler(LiteRtProfiler profiler) {
    LRT_REQUIRE(profiler);
    profiler->is_started = false;
    return kLiteRtStatusOk;
}

LiteRtStatus LiteRtResetProfiler(LiteRtProfiler profiler) {
    LRT_REQUIRE(profiler);
    profiler->count = 0;
    profiler->is_in_event = false;
    return kLiteRtStatusOk;
}

// All of Midge's events have the same source.
LiteRtStatus LiteRtSetProfilerCurrentEventSource(LiteRtProfiler profiler,
                                                 ProfiledEventSource source) {
    (void)source;
    return profiler ? kLiteRtStatusOk : kLiteRtStatusErrorInvalidArgument;
}

LiteRtStatus LiteRtGetNumProfilerEvents(LiteRtProfiler profiler, int *count) {
    LRT_GIVE(profiler, count, profiler->count);
}

LiteRtStatus LiteRtGetProfilerEvents(LiteRtProfiler profiler, int room, ProfiledEventData *events) {
    LRT_REQUIRE(profiler && events && room > 0 && room >= profiler->count);
    memcpy(events, profiler->events, (size_t)profiler->count * sizeof *events);
    return kLiteRtStatusOk;
}

// The summary -------------------------------------------------------------------------------------

static int compare_tags(const void *a, const void *b) {
    return strcmp(((const ProfiledEventData *)a)->tag, ((const ProfiledEventData *)b)->tag);
}

// `events` are sorted by tag.
static bool write_totals(const ProfiledEventData *events, int count, lrt_text *text) {
    bool is_written = lrt_append(text, "          us  events  operator\n");
    for (int first = 0, end = 0; is_written && first < count; first = end) {
        unsigned long long total = 0;
        for (; end < count && !compare_tags(&events[first], &events[end]); end++)
            total += events[end].elapsed_time_us;
        char line[160];
        snprintf(line, sizeof line, "%12llu  %6d  %.100s", total, end - first, events[first].tag);
        lrt_report(text, line);
    }
    return is_written;
}

LiteRtStatus LiteRtGetProfileSummary(LiteRtProfiler profiler, LiteRtCompiledModel compiled,
                                     const char **summary) {
    LRT_REQUIRE(profiler && compiled && summary);
    const size_t count = (size_t)profiler->count;
    ProfiledEventData *sorted = calloc(count + 1, sizeof *sorted);
    if (!sorted)
        return LRT_NO_MEMORY;
    qsort(memcpy(sorted, profiler->events, count * sizeof *sorted), count, sizeof *sorted,
          compare_tags);
    lrt_text text = {NULL, 0};
    const bool is_written = write_totals(sorted, profiler->count, &text);
    free(sorted);
    *summary = text.bytes;
    return is_written ? kLiteRtStatusOk : LRT_NO_MEMORY;
}
