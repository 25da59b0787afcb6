#include "detectors/ultralytics.h"

#include <stdlib.h>
#include <string.h>

#include "labels/yaml_tree.h"
#include "text.h"

enum { MAX_DESCRIPTION_BYTES = 64 << 20 };

static const char *text_of(const json_t *description, const char *key) {
    const char *text = json_string_value(json_object_get(description, key));
    return text ? text : "";
}

static size_t count_of(const json_t *number) {
    return (size_t)MIDGE_MIN(MIDGE_MAX(json_integer_value(number), 0), INT32_MAX);
}

// The description starts as in "Ultralytics YOLO11n-seg model trained on", and then has a path.
static bool is_named(const json_t *description, const char *part) {
    char name[64] = "";
    (void)sscanf(text_of(description, "description"), "Ultralytics %63s", name);
    return text_has(name, part);
}

static const detector_family *family_of(const json_t *description) {
    const char *task = text_of(description, "task");
    if (!strcmp(task, "pose"))
        return detector_family_named("yolo-pose");
    // RT-DETR is a detector too, but its table is not YOLO's.
    if ((strcmp(task, "detect") != 0 && strcmp(task, "segment") != 0) ||
        is_named(description, "detr") || text_has(text_of(description, "head"), "detr"))
        return NULL;
    return detector_family_named(is_named(description, "yolo26")   ? "yolo26"
                                 : is_named(description, "yolo11") ? "yolo11"
                                                                   : "yolov8");
}

// YOLOv5's exporter gives only the stride and the names. Later ones name themselves as the author.
static ultralytics_facts interpret(const json_t *description, const char *file) {
    const json_t *names = json_object_get(description, "names");
    const bool is_yolov5 = !strcmp(file, "meta.txt");
    if (is_yolov5 ? !names || !json_object_get(description, "stride")
                  : !text_has(text_of(description, "author"), "ultralytics"))
        return (ultralytics_facts){0};
    const json_t *points = json_object_get(description, "kpt_shape");
    const size_t point_columns = count_of(json_array_get(points, 1));
    return (ultralytics_facts){true,
                               is_yolov5 ? detector_family_named("yolov5") : family_of(description),
                               {json_object_size(names) + json_array_size(names),
                                count_of(json_array_get(points, 0)),
                                point_columns == 2 || point_columns == 3 ? point_columns : 0}};
}

const char *ultralytics_file(zip_t *archive) {
    const char *name;
    zip_uint64_t i = 0;
    while ((name = zip_get_name(archive, i, 0)) && !text_has(name, "metadata.json") &&
           !text_has(name, "temp_meta.txt") && strcmp(name, "meta.txt") != 0)
        i++;
    return name;
}

// Later exports hold JSON. Earlier ones hold a Python dictionary, which reads as YAML.
static json_t *parse(midge_mapping file, const char *name) {
    if (text_has(name, ".json"))
        return json_loadb(file.bytes, file.size, 0, NULL);
    json_t *root = NULL;
    if (file.size && *(const char *)file.bytes == '{' &&
        yaml_tree_read((span){file.bytes, file.size}, name, &root) == CLI_OK)
        return root;
    json_decref(root);
    return NULL;
}

ultralytics_facts ultralytics_read(const midge_model *model, const char *path) {
    ultralytics_facts facts = {0};
    zip_t *archive = archive_of_model(model);
    if (!archive)
        return facts;
    const char *name = ultralytics_file(archive);
    midge_mapping file = {0};
    if (name && archive_extract(archive, path, name, MAX_DESCRIPTION_BYTES, &file) == CLI_OK) {
        json_t *description = parse(file, name);
        facts = interpret(description, name);
        json_decref(description);
    }
    free(file.bytes);
    zip_discard(archive);
    return facts;
}
