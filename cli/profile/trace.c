#include "profile/trace.h"

#include "profile/layers.h"

static json_t *slice_json(const char *name, const char *category, uint64_t start, uint64_t end) {
    return json_pack("{s:o, s:s, s:s, s:f, s:f, s:i, s:i}", "name", json_from_text(name), "cat",
                     category, "ph", "X", "ts", (double)start / 1e3, "dur",
                     (double)(end - start) / 1e3, "pid", 1, "tid", 1);
}

static json_t *step_json(const cli_session *session, const timed_step *step, uint64_t origin) {
    const layer row = layer_at(session, step->node);
    const uint64_t start = step->start - origin;
    json_t *slice = slice_json(row.name, "step", start, start + step->duration);
    json_object_set_new(slice, "args",
                        json_pack("{s:I, s:o, s:o, s:o}", "node", (json_int_t)step->node, "kernel",
                                  json_from_text(step->kernel), "output",
                                  json_from_text(row.output.name), "shape",
                                  json_from_shape(&row.output.shape)));
    return slice;
}

json_t *trace_json(const cli_session *session, const profile *measured) {
    // An invoke's slice is widened by this margin, so that its steps nest in it despite rounding.
    enum { MARGIN_NANOSECONDS = 10 };
    const timed_step *steps = measured->steps;
    json_t *events = json_array();
    for (size_t first = 0, end = 0; first < measured->step_count; first = end) {
        while (end < measured->step_count && steps[end].run == steps[first].run)
            end++;
        const uint64_t origin = steps[0].start - MARGIN_NANOSECONDS;
        const uint64_t finish = steps[end - 1].start + steps[end - 1].duration;
        json_array_append_new(events, slice_json("invoke", "invoke",
                                                 steps[first].start - origin - MARGIN_NANOSECONDS,
                                                 finish - origin + MARGIN_NANOSECONDS));
        for (size_t i = first; i < end; i++)
            json_array_append_new(events, step_json(session, &steps[i], origin));
    }
    return json_pack("{s:o}", "traceEvents", events);
}
