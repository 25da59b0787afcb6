#include "results/pictures.h"

#include <math.h>

#include "tensor.h"

enum { WHITE = 255 };

static double value_at(const picture_clues *clues, size_t pixel, size_t channel) {
    return tensor_real(clues->tensor, grid_element(&clues->grid, pixel, channel));
}

// Scales ------------------------------------------------------------------------------------------

static picture_scale scale_between(double black, double white) {
    return (picture_scale){{black, black, black}, {white, white, white}};
}

// The values that black and white had in the input.
static picture_scale scale_of_image(const cli_image *image) {
    picture_scale scale = {0};
    for (size_t i = 0; i < RGB; i++) {
        const double mean = image->mean.values[image->mean.count == 1 ? 0 : i];
        const double std = image->std.values[image->std.count == 1 ? 0 : i];
        scale.black[i] = (0 - mean) / std;
        scale.white[i] = (WHITE - mean) / std;
    }
    return scale;
}

static picture_scale scale_of_extremes(const picture_clues *clues) {
    double lowest = (double)INFINITY;
    double highest = -(double)INFINITY;
    for (size_t i = 0; i < grid_pixels(&clues->grid) * (size_t)clues->grid.channels; i++) {
        const double value = tensor_real(clues->tensor, i);
        lowest = isfinite(value) ? fmin(lowest, value) : lowest;
        highest = isfinite(value) ? fmax(highest, value) : highest;
    }
    picture_scale scale = scale_between(lowest, highest);
    scale.is_stretched = true;
    return scale;
}

typedef struct {
    double count, sum, squares;
} moments;

static void add_value(moments *all, double value) {
    if (isfinite(value))
        *all = (moments){all->count + 1, all->sum + value, all->squares + value * value};
}

static double deviation(const moments *all) {
    return sqrt(fmax(all->squares * all->count - all->sum * all->sum, 0)) / all->count;
}

// Gives each channel the brightness and the contrast that it has in the photo.
static picture_scale scale_like_photo(const picture_clues *clues, const picture *original) {
    picture_scale scale = {.is_stretched = true};
    for (size_t channel = 0; channel < RGB; channel++) {
        moments own = {0};
        moments wanted = {0};
        for (size_t i = 0; i < grid_pixels(&clues->grid); i++)
            add_value(&own, value_at(clues, i, channel));
        for (size_t i = 0; i < (size_t)original->width * (size_t)original->height; i++)
            add_value(&wanted, original->rgb[i * RGB + channel]);
        const double step = deviation(&own) / fmax(deviation(&wanted), 1);
        scale.black[channel] = own.sum / own.count - step * wanted.sum / wanted.count;
        scale.white[channel] = scale.black[channel] + step * WHITE;
    }
    return scale;
}

// How the values lie on a scale -------------------------------------------------------------------

// `inside` and `mid_tones` are fractions of the values. `brightest` is 0 for black and 1 for white.
typedef struct {
    double inside;
    double mid_tones;
    double brightest;
} spread;

static spread measure_spread(const picture_clues *clues, const picture_scale *scale) {
    const size_t pixels = grid_pixels(&clues->grid);
    const double share = 1 / ((double)pixels * clues->grid.channels);
    spread found = {0};
    for (size_t channel = 0; channel < (size_t)clues->grid.channels; channel++) {
        const double range = scale->white[channel] - scale->black[channel];
        // Allow a little overshoot, but at most 1 below black, so logits don't pass as 0 to 255.
        const double darkest = -fmin(0.1, 1 / fabs(range));
        for (size_t i = 0; i < pixels; i++) {
            const double tone = (value_at(clues, i, channel) - scale->black[channel]) / range;
            found.inside += tone >= darkest && tone <= 1.1 ? share : 0;
            found.mid_tones += tone > 0.25 && tone < 0.75 ? share : 0;
            found.brightest = fmax(found.brightest, tone);
        }
    }
    return found;
}

// Chooses the values of black and white. A final LOGISTIC or TANH, or a plain uint8 type, decides.
// Otherwise it takes the input's scale or a usual one, if 90% of the values lie within it.
static bool find_scale(const picture_clues *clues, picture_scale *scale) {
    const picture_scale usual[] = {scale_between(0, 1), scale_between(-1, 1),
                                   scale_between(0, WHITE)};
    const bool is_sigmoid = producer_is(clues->source, TFL_OP_LOGISTIC);
    if (is_sigmoid || producer_is(clues->source, TFL_OP_TANH)) {
        *scale = usual[is_sigmoid ? 0 : 1];
        return true;
    }
    if (tensor_is_plain_integer(clues->tensor) && clues->tensor->type == MIDGE_UINT8) {
        *scale = usual[2];
        return true;
    }
    for (size_t i = clues->image ? 0 : 1; i <= MIDGE_COUNT(usual); i++) {
        *scale = i ? usual[i - 1] : scale_of_image(clues->image);
        const spread found = measure_spread(clues, scale);
        // The input's scale is accepted even for a dark picture. Any other scale needs a value that
        // is at least half way to white.
        if (found.inside >= 0.9 && found.brightest >= (i ? 0.5 : 2.0 / WHITE))
            return true;
    }
    return false;
}

// Telling a picture from a mask -------------------------------------------------------------------

// A mask's pixels are mostly near 0 or 1, or are logits. A map of depths is neither.
static bool is_grey_picture(const picture_clues *clues, bool has_scale, picture_scale *scale) {
    if (tensor_is_plain_integer(clues->tensor))
        return false;
    if (has_scale && measure_spread(clues, scale).mid_tones > 1.0 / 3)
        return true;
    *scale = scale_of_extremes(clues);
    return scale->black[0] >= 0 && scale->white[0] > 1.5;
}

bool pictures_recognize(const picture_clues *clues, picture_scale *scale) {
    const pixel_grid *grid = &clues->grid;
    if ((grid->channels != 1 && grid->channels != RGB) ||
        producer_is(clues->source, TFL_OP_SOFTMAX) || producer_is(clues->source, TFL_OP_ARG_MAX))
        return false;
    const bool has_scale = find_scale(clues, scale);
    const bool is_enlarged = grid->height > clues->input.height && grid->width > clues->input.width;
    if (grid->channels == 1 && !(is_enlarged && clues->input.height))
        return is_grey_picture(clues, has_scale, scale);
    if (!has_scale && is_enlarged)
        *scale = clues->image && grid->channels == RGB
                     ? scale_like_photo(clues, &clues->image->source.upright)
                     : scale_of_extremes(clues);
    return has_scale || is_enlarged;
}

void pictures_render(const pixel_grid *grid, const picture_scale *scale, answer *result) {
    uint8_t *rgb = allocate(grid_pixels(grid), RGB);
    for (size_t i = 0; i < grid_pixels(grid) * RGB; i++) {
        const size_t channel = grid->channels == RGB ? i % RGB : 0;
        const double value = tensor_real(&result->tensor, grid_element(grid, i / RGB, channel));
        const double tone =
            (value - scale->black[channel]) / (scale->white[channel] - scale->black[channel]);
        rgb[i] = (uint8_t)round(WHITE * fmin(fmax(tone, 0), 1)); // NaN becomes black.
    }
    result->kind = ANSWER_PICTURE;
    result->image = (picture){grid->width, grid->height, rgb};
    result->scale = *scale;
}
