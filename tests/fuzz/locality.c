#include "locality.h"

#include <float.h>
#include <math.h>

#include "base/shape.h"
#include "base/type.h"
#include "closeness.h"
#include "fuzz.h"
#include "numeric/real.h"

// The elements of all the real outputs of one run.
typedef struct {
    double *values; // NULL if the run failed.
    size_t count;
} snapshot;

static size_t copy_reals(const midge_interpreter *net, double *values) {
    size_t count = 0;
    for (size_t port = 0; port < midge_output_count(net); port++) {
        const midge_tensor output = midge_output(net, port);
        const bool is_real = midge_type_in(output.type, MIDGE_SET_REAL);
        for (int32_t i = 0; is_real && i < midge_shape_count(&output.shape); i++, count++) {
            if (values)
                values[count] = midge_load_real(output.type, output.data, (size_t)i);
        }
    }
    return count;
}

static snapshot run_afresh(subject *self, uint64_t seed, input_values values, int milliseconds) {
    midge_reset(self->net);
    subject_run(self, seed, values, milliseconds);
    if (self->status != MIDGE_OK)
        return (snapshot){NULL};
    const size_t count = copy_reals(self->net, NULL);
    double *copy = calloc(count + 1, sizeof *copy);
    require(copy, "there is no memory for %zu values", count);
    return (snapshot){copy, copy_reals(self->net, copy)};
}

void check_locality(subject *reference, subject *cpu, uint64_t seed, int milliseconds) {
    enum { TAME, TRACED, SPOILED, CPU_TAME, CPU_SPOILED, RUNS };
    const snapshot runs[RUNS] = {
        run_afresh(reference, seed, TAME_VALUES, milliseconds),
        run_afresh(reference, seed, SOME_NANS, milliseconds),
        run_afresh(reference, seed, SOME_OUTLIERS, milliseconds),
        run_afresh(cpu, seed, TAME_VALUES, milliseconds),
        run_afresh(cpu, seed, SOME_OUTLIERS, milliseconds),
    };
    bool are_alike = true;
    for (size_t run = 0; run < RUNS; run++)
        are_alike &= runs[run].values && runs[run].count == runs[TAME].count;
    for (size_t i = 0; are_alike && i < runs[TAME].count; i++) {
        const double tame = runs[TAME].values[i];
        const double before = runs[CPU_TAME].values[i], after = runs[CPU_SPOILED].values[i];
        const bool is_reached = tame != runs[TRACED].values[i] || tame != runs[SPOILED].values[i];
        // A dependence cannot show in a result that underflows in the reference alone.
        const bool is_subnormal = fabs(before) + fabs(after) < (double)FLT_MIN;
        require(is_reached || is_subnormal || is_same_real(before, after),
                "on cpu, an input that it does not read moves output element %zu from %.9g to %.9g",
                i, before, after);
    }
    for (size_t run = 0; run < RUNS; run++)
        free(runs[run].values);
}
