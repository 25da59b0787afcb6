#include "results/results.h"

#include <math.h>
#include <stdlib.h>

#include "base/shape.h"
#include "results/save.h"
#include "results/values.h"
#include "tensor.h"
#include "text.h"

static const char *label_of(const answer *source, const finding *found) {
    return labels_name(source->labels, found->index);
}

static bool has_label_file(const answer *source) {
    return source->findings && source->labels->count && source->labels->source;
}

static const picture *picture_of(const run_result *result) {
    const cli_input *input = session_find_input(result->session, INPUT_IMAGE);
    return input ? &input->image.source.upright : NULL;
}

static int edge_in_pixels(const finding *found, size_t edge, const picture *image) {
    return (int)round(found->box[edge] *
                      (edge == LEFT || edge == RIGHT ? image->width : image->height));
}

// Text --------------------------------------------------------------------------------------------

static void print_box(const finding *found, const picture *image) {
    if (image)
        printf("  x %d to %d, y %d to %d", edge_in_pixels(found, LEFT, image),
               edge_in_pixels(found, RIGHT, image), edge_in_pixels(found, TOP, image),
               edge_in_pixels(found, BOTTOM, image));
    else
        printf("  x %.3f to %.3f, y %.3f to %.3f", found->box[LEFT], found->box[RIGHT],
               found->box[TOP], found->box[BOTTOM]);
}

static void print_points(const finding *found, size_t count, const picture *image) {
    printf("\n%12spoints", "");
    for (const key_point *point = found->points; point < found->points + count; point++) {
        if (!key_point_is_visible(point))
            printf(" -");
        else if (image)
            printf(" %.0f,%.0f", point->at[0] * image->width, point->at[1] * image->height);
        else
            printf(" %.3f,%.3f", point->at[0], point->at[1]);
    }
}

static void print_findings(const answer *source, const picture *image) {
    const bool has_rows = source->count && source->findings[source->count - 1].row > 0;
    for (size_t i = 0; i < source->count; i++) {
        const finding *found = &source->findings[i];
        if (has_rows && (i == 0 || found->row != found[-1].row))
            printf("  row %zu\n", found->row);
        if (source->kind == ANSWER_MASK)
            printf("  %7.1f%%  ", 100 * found->score);
        else
            printf("  %8.4f  ", found->score);
        if (label_of(source, found)) {
            text_print(stdout, label_of(source, found));
            printf(" (class %zu)", found->index);
        } else {
            printf("class %zu", found->index);
        }
        if (source->kind == ANSWER_BOXES)
            print_box(found, image);
        if (found->mask.classes)
            printf("  mask %.1f%%", 100 * finding_share(found));
        if (source->point_count)
            print_points(found, source->point_count, image);
        putchar('\n');
    }
    if (source->kind == ANSWER_BOXES && source->count == 0)
        printf("  nothing reaches --threshold %g\n", source->threshold);
}

static void print_picture(const answer *source) {
    const picture_scale *scale = &source->scale;
    printf("  a %d x %d picture, with black at %.4g and white at %.4g%s\n", source->image.width,
           source->image.height, scale->black[0], scale->white[0],
           scale->is_stretched ? ", stretched to fit its values" : "");
    if (scale->is_stretched)
        puts("  if it looks wrong, the input may need another --mean and --std");
}

static void print_note(const char *phrase, const char *name) {
    printf("  %s ", phrase);
    text_print(stdout, name);
    putchar('\n');
}

static void print_family(const run_result *result) {
    const detector_choice *choice = &result->session->decoding;
    if (choice->family && reading_find(result->meaning, ANSWER_BOXES))
        printf("  decoded as %s%s\n", choice->family->name,
               choice->origin == FROM_METADATA ? ", by the model's metadata" : "");
    else if (*result->meaning->fitting.text && reading_find(result->meaning, ANSWER_VALUES))
        printf("  if this is a detector, its shapes fit --decode %s\n",
               result->meaning->fitting.text);
}

void results_print_text(const run_result *result) {
    const cli_session *session = result->session;
    const reading *meaning = result->meaning;
    if (result->is_first)
        session_print_inputs(session);
    for (uint32_t i = 0; !result->is_first && i < session->input_count; i++)
        input_print(&session->inputs[i]);

    const bool needs_headings = meaning->count > 1 && !reading_find(meaning, ANSWER_BOXES);
    for (size_t i = 0; i < meaning->count; i++) {
        const answer *source = &meaning->answers[i];
        if (result->is_first || needs_headings)
            tensor_print("output", i, &source->tensor);
        if (source->kind == ANSWER_VALUES)
            values_print(&source->tensor);
        if (source->kind == ANSWER_PICTURE)
            print_picture(source);
        print_findings(source, picture_of(result));
        if (result->is_first && has_label_file(source) && !session->options->labels)
            print_note("named by the model's", source->labels->source);
        if (result->saved_in) {
            char *path = save_path(result->saved_in, i, source->tensor.name);
            print_note("saved as", path);
            free(path);
        }
    }
    if (result->is_first)
        print_family(result);
    if (result->drawn_as)
        print_note("drawn as", result->drawn_as);
}

// JSON --------------------------------------------------------------------------------------------

static json_t *points_json(const finding *found, size_t count) {
    json_t *list = json_array();
    for (const key_point *point = found->points; point < found->points + count; point++)
        json_array_append_new(list, json_pack("{s:f, s:f, s:o}", "x", point->at[0], "y",
                                              point->at[1], "score", json_from_real(point->score)));
    return list;
}

static json_t *finding_json(const answer *source, const finding *found, const picture *image) {
    json_t *object = json_object();
    if (source->kind == ANSWER_CLASSES)
        json_object_set_new(object, "row", json_integer((json_int_t)found->row));
    json_object_set_new(object, "index", json_integer((json_int_t)found->index));
    json_object_set_new(object, "label", json_from_text(label_of(source, found)));
    json_object_set_new(object, source->kind == ANSWER_MASK ? "share" : "score",
                        json_from_real(found->score));
    if (source->kind != ANSWER_BOXES)
        return object;

    json_t *fractions = json_array();
    json_t *pixels = image ? json_array() : json_null();
    for (size_t edge = 0; edge < EDGES; edge++) {
        json_array_append_new(fractions, json_real(found->box[edge]));
        if (image)
            json_array_append_new(pixels, json_integer(edge_in_pixels(found, edge, image)));
    }
    json_object_set_new(object, "box", fractions);
    json_object_set_new(object, "box_pixels", pixels);
    if (found->mask.classes)
        json_object_set_new(object, "share", json_real(finding_share(found)));
    if (source->point_count)
        json_object_set_new(object, "points", points_json(found, source->point_count));
    return object;
}

static json_t *findings_json(const run_result *result, const answer *source) {
    json_t *list = json_array();
    for (size_t i = 0; i < source->count; i++)
        json_array_append_new(list, finding_json(source, &source->findings[i], picture_of(result)));
    return list;
}

static json_t *channels_json(const double *values) {
    return json_pack("[o, o, o]", json_from_real(values[0]), json_from_real(values[1]),
                     json_from_real(values[2]));
}

static json_t *picture_json(const answer *source) {
    return json_pack("{s:i, s:i, s:o, s:o, s:b}", "width", source->image.width, "height",
                     source->image.height, "black", channels_json(source->scale.black), "white",
                     channels_json(source->scale.white), "stretched", source->scale.is_stretched);
}

static json_t *output_json(const run_result *result, size_t position) {
    const answer *source = &result->meaning->answers[position];
    json_t *object = tensor_json(&source->tensor);
    if (source->kind == ANSWER_VALUES)
        json_object_set_new(object, "values", values_json(&source->tensor));
    if (source->kind == ANSWER_CLASSES)
        json_object_set_new(object, "top", findings_json(result, source));
    if (source->kind == ANSWER_MASK)
        json_object_set_new(object, "segments", findings_json(result, source));
    if (source->kind == ANSWER_PICTURE)
        json_object_set_new(object, "picture", picture_json(source));
    if (has_label_file(source))
        json_object_set_new(object, "labels", json_from_text(source->labels->source));
    if (result->saved_in) {
        char *path = save_path(result->saved_in, position, source->tensor.name);
        json_object_set_new(object, "file", json_from_text(path));
        free(path);
    }
    return object;
}

void results_print_json(const run_result *result) {
    json_t *outputs = json_array();
    for (size_t i = 0; i < result->meaning->count; i++)
        json_array_append_new(outputs, output_json(result, i));
    json_t *line =
        json_pack("{s:o, s:o, s:o}", "model", json_from_text(result->session->options->model),
                  "inputs", session_inputs_json(result->session), "outputs", outputs);
    const answer *boxes = reading_find(result->meaning, ANSWER_BOXES);
    if (boxes)
        json_object_set_new(line, "detections", findings_json(result, boxes));
    if (boxes && result->session->decoding.family)
        json_object_set_new(line, "decoded_as",
                            json_string(result->session->decoding.family->name));
    if (result->drawn_as)
        json_object_set_new(line, "drawing", json_from_text(result->drawn_as));
    json_print(line);
}

// CSV ---------------------------------------------------------------------------------------------

// `found` is NULL for the row that stands for a run with nothing to show.
static void print_csv_row(const run_result *result, const answer *source, const finding *found) {
    const cli_session *session = result->session;
    const cli_input *sound = session_find_input(session, INPUT_SOUND);
    text_print_csv(stdout, session->input_count ? session->paths[0] : "");
    if (sound)
        printf(",%.9g,%.9g", sound_span(&sound->sound).start, sound_span(&sound->sound).end);
    else
        printf(",,");
    if (!found) {
        puts(",,,,,,,,,");
        return;
    }
    printf(",%td,%zu,%zu,", source - result->meaning->answers, found->row, found->index);
    if (source->kind != ANSWER_VALUES && label_of(source, found))
        text_print_csv(stdout, label_of(source, found));
    printf(",%.9g", found->score);
    for (size_t edge = 0; edge < EDGES; edge++) {
        putchar(',');
        if (source->kind == ANSWER_BOXES)
            printf("%.9g", found->box[edge]);
    }
    putchar('\n');
}

void results_print_csv(const run_result *result) {
    if (result->is_first)
        puts("file,start,end,output,row,index,label,score,left,top,right,bottom");
    const reading *meaning = result->meaning;
    size_t rows = 0;
    for (const answer *source = meaning->answers; source < meaning->answers + meaning->count;
         source++) {
        const size_t values =
            source->kind == ANSWER_VALUES ? (size_t)midge_shape_count(&source->tensor.shape) : 0;
        for (size_t i = 0; i < values; i++)
            print_csv_row(result, source, &(finding){0, i, tensor_real(&source->tensor, i)});
        for (size_t i = 0; i < source->count; i++)
            print_csv_row(result, source, &source->findings[i]);
        rows += values + source->count;
    }
    if (rows == 0)
        print_csv_row(result, NULL, NULL);
}
