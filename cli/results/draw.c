#include "results/draw.h"

#include <math.h>
#include <stb_easy_font.h>
#include <stdio.h>
#include <string.h>

// In units of the pen, which is wider on a larger picture.
enum { TAG_HEIGHT = 12, TAG_MARGIN = 2, PIXELS_FOR_EACH_PEN = 320 };
enum { MAX_TAG = 48, MAX_STROKES_IN_LETTER = 16 };

typedef struct {
    int left;
    int top;
    int right; // Just past the last column, as the bottom is past the last row.
    int bottom;
} rectangle;

// All are light enough for black lettering.
static const uint8_t *color_of(size_t class_index) {
    static const uint8_t colors[][RGB] = {
        {255, 214, 10},  {255, 105, 97},  {72, 219, 251},  {255, 121, 227},
        {123, 237, 100}, {255, 169, 64},  {177, 151, 252}, {56, 217, 169},
        {255, 190, 200}, {116, 170, 255}, {214, 240, 120},
    };
    return colors[class_index % MIDGE_COUNT(colors)];
}

static int pen_width(const picture *canvas) {
    return MIDGE_MAX(MIDGE_MAX(canvas->width, canvas->height) / PIXELS_FOR_EACH_PEN, 1);
}

static uint8_t *pixel_at(const picture *canvas, int x, int y) {
    return canvas->rgb + (y * canvas->width + x) * RGB;
}

static void fill(const picture *canvas, rectangle area, const uint8_t *color) {
    for (int y = MIDGE_MAX(area.top, 0); y < MIDGE_MIN(area.bottom, canvas->height); y++) {
        for (int x = MIDGE_MAX(area.left, 0); x < MIDGE_MIN(area.right, canvas->width); x++)
            memcpy(pixel_at(canvas, x, y), color, RGB);
    }
}

// Lettering ---------------------------------------------------------------------------------------

static void draw_text(const picture *canvas, int x, int y, char *text) {
    static const uint8_t black[RGB] = {0};
    struct {
        float x, y, z;
        uint8_t color[4];
    } strokes[MAX_TAG * MAX_STROKES_IN_LETTER][4]; // Rectangles, clockwise from the top left.
    const int count = stb_easy_font_print(0, 0, text, NULL, strokes, sizeof strokes);
    const int pen = pen_width(canvas);
    for (int i = 0; i < count; i++)
        fill(canvas,
             (rectangle){x + pen * (int)strokes[i][0].x, y + pen * (int)strokes[i][0].y,
                         x + pen * (int)strokes[i][2].x, y + pen * (int)strokes[i][2].y},
             black);
}

// The name and score of a finding, on its colour, and moved inside the picture if need be.
static void draw_tag(const picture *canvas, int x, int y, const answer *source,
                     const finding *found) {
    char text[MAX_TAG];
    const char *label = labels_name(source->labels, found->index);
    if (label)
        snprintf(text, sizeof text, "%.32s %.0f%%", label, 100 * found->score);
    else
        snprintf(text, sizeof text, "class %zu %.0f%%", found->index, 100 * found->score);
    for (char *letter = text; *letter; letter++) {
        if (*letter < ' ' || *letter > '~') // The font has only ASCII.
            *letter = '?';
    }

    const int pen = pen_width(canvas);
    const int width = pen * (stb_easy_font_width(text) + 2 * TAG_MARGIN);
    x = MIDGE_MAX(MIDGE_MIN(x, canvas->width - width), 0);
    y = MIDGE_MAX(y, 0);
    fill(canvas, (rectangle){x, y, x + width, y + pen * TAG_HEIGHT}, color_of(found->index));
    draw_text(canvas, x + pen * TAG_MARGIN, y + pen * TAG_MARGIN, text);
}

// Answers -----------------------------------------------------------------------------------------

static rectangle rectangle_of(const picture *canvas, const double *box) {
    return (rectangle){(int)round(box[LEFT] * canvas->width), (int)round(box[TOP] * canvas->height),
                       (int)round(box[RIGHT] * canvas->width),
                       (int)round(box[BOTTOM] * canvas->height)};
}

static void draw_point(const picture *canvas, const key_point *point, const uint8_t *color) {
    static const uint8_t black[RGB] = {0};
    const int x = (int)round(point->at[0] * canvas->width);
    const int y = (int)round(point->at[1] * canvas->height);
    const int inner = pen_width(canvas) + 1, outer = inner + pen_width(canvas);
    fill(canvas, (rectangle){x - outer, y - outer, x + outer, y + outer}, black);
    fill(canvas, (rectangle){x - inner, y - inner, x + inner, y + inner}, color);
}

static void draw_object(const picture *canvas, const answer *source, const finding *found) {
    const rectangle box = rectangle_of(canvas, found->box);
    const int line = pen_width(canvas) + 1;
    const uint8_t *color = color_of(found->index);
    fill(canvas, (rectangle){box.left, box.top, box.right, box.top + line}, color);
    fill(canvas, (rectangle){box.left, box.bottom - line, box.right, box.bottom}, color);
    fill(canvas, (rectangle){box.left, box.top, box.left + line, box.bottom}, color);
    fill(canvas, (rectangle){box.right - line, box.top, box.right, box.bottom}, color);
    for (size_t i = 0; i < source->point_count; i++) {
        if (key_point_is_visible(&found->points[i]))
            draw_point(canvas, &found->points[i], color);
    }
    draw_tag(canvas, box.left, box.top - pen_width(canvas) * TAG_HEIGHT, source, found);
}

// The cell of a mask that is under the centre of a pixel.
static int64_t cell_at(int pixel, int pixels, int cells) {
    return (2 * (int64_t)pixel + 1) * cells / (2 * (int64_t)pixels);
}

// Stretches a mask over an area. Its class 0 is the background by convention, and is left as it is.
// The others get `color`, or their own colours if that is NULL.
static void tint(const picture *canvas, rectangle area, const class_map *mask,
                 const uint8_t *color) {
    const int width = area.right - area.left, height = area.bottom - area.top;
    for (int y = 0; y < height; y++) {
        const uint16_t *row = mask->classes + cell_at(y, height, mask->height) * mask->width;
        for (int x = 0; x < width; x++) {
            const size_t index = row[cell_at(x, width, mask->width)];
            uint8_t *pixel = pixel_at(canvas, area.left + x, area.top + y);
            for (int i = 0; index && i < RGB; i++)
                pixel[i] = (uint8_t)((pixel[i] + (color ? color : color_of(index))[i]) / 2);
        }
    }
}

static void draw_mask(const picture *canvas, const answer *source) {
    tint(canvas, (rectangle){0, 0, canvas->width, canvas->height}, &source->mask, NULL);
    int y = 0;
    for (size_t i = 0; i < source->count && y < canvas->height; i++) {
        if (source->findings[i].index == 0)
            continue;
        draw_tag(canvas, 0, y, source, &source->findings[i]);
        y += pen_width(canvas) * TAG_HEIGHT;
    }
}

void draw_answer(const picture *canvas, const answer *source) {
    if (source->kind == ANSWER_MASK) {
        draw_mask(canvas, source);
        return;
    }
    for (const finding *found = source->findings; found < source->findings + source->count;
         found++) {
        if (found->mask.classes)
            tint(canvas, rectangle_of(canvas, found->box), &found->mask, color_of(found->index));
    }
    for (size_t i = source->count; i-- > 0;) // The best goes on top.
        draw_object(canvas, source, &source->findings[i]);
}
