#include "results/suppression.h"

#include <math.h>

static double area(const double *box) {
    return fmax(box[RIGHT] - box[LEFT], 0) * fmax(box[BOTTOM] - box[TOP], 0);
}

static bool overlaps(const double *a, const double *b, double max_overlap) {
    const double common = area((double[]){fmax(a[LEFT], b[LEFT]), fmax(a[TOP], b[TOP]),
                                          fmin(a[RIGHT], b[RIGHT]), fmin(a[BOTTOM], b[BOTTOM])});
    return common / (area(a) + area(b) - common) > max_overlap;
}

// Adds one more finding to a running mean, in which it has the given share.
static void blend(finding *mean, const finding *other, double share, size_t point_count) {
    for (size_t edge = 0; edge < EDGES; edge++)
        mean->box[edge] += share * (other->box[edge] - mean->box[edge]);
    for (size_t i = 0; i < point_count; i++) {
        for (size_t axis = 0; axis < 2; axis++) {
            double *at = &mean->points[i].at[axis];
            *at += share * (other->points[i].at[axis] - *at);
        }
    }
}

void suppress_overlaps(double max_overlap, bool blends, size_t top, answer *result) {
    finding *all = result->findings;
    size_t kept = 0;
    for (; kept < result->count && kept < MIDGE_MIN(top, MAX_OBJECTS); kept++) {
        const finding best = all[kept];
        double weight = best.score;
        size_t remaining = kept + 1;
        for (size_t i = remaining; i < result->count; i++) {
            if (all[i].index != best.index || !overlaps(best.box, all[i].box, max_overlap)) {
                all[remaining++] = all[i];
            } else if (blends && all[i].score > 0) {
                weight += all[i].score;
                blend(&all[kept], &all[i], all[i].score / weight, result->point_count);
            }
        }
        result->count = remaining;
    }
    result->count = kept;
}
