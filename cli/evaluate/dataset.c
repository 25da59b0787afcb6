#include "evaluate/dataset.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "text.h"

cli_status dataset_list(const char *root, dataset *self) {
    path_list loose = {0};
    const cli_status status = paths_list_folder(root, &self->folders, &loose);
    const size_t loose_count = loose.count;
    paths_free(&loose);
    CLI_TRY(status);
    self->ends = allocate(self->folders.count, sizeof *self->ends);
    for (size_t i = 0; i < self->folders.count; i++) {
        CLI_TRY(paths_add_tree(self->folders.paths[i], &self->files));
        self->ends[i] = self->files.count;
    }
    if (self->files.count == 0)
        return fail("%s has no files in subfolders: give each class a subfolder, named by its "
                    "label or its number",
                    root);
    if (loose_count)
        complain("%s: passing over %zu file%s outside the subfolders", root, loose_count,
                 text_plural(loose_count));
    return CLI_OK;
}

void dataset_free(dataset *self) {
    paths_free(&self->folders);
    paths_free(&self->files);
    free(self->ends);
    free(self->classes);
}

// Names -------------------------------------------------------------------------------------------

typedef enum { UNLIKE, ALIKE_AT_START, ALIKE, IDENTICAL } likeness;

// A folder's name often has '_' for a space, and cannot have a '/'.
static int plain_form(char c) {
    return c == '_' || c == '-' || c == '/' ? ' ' : tolower((unsigned char)c);
}

// ImageNet's lists start a line with one, as in "n01440764 tench, Tinca tinca".
static bool is_wordnet_id(const char *name) {
    enum { DIGITS = 8 };
    return name[0] == 'n' && strspn(name + 1, "0123456789") == DIGITS && !name[1 + DIGITS];
}

static likeness likeness_of(const char *folder, const char *label) {
    size_t same = 0;
    while (folder[same] && plain_form(folder[same]) == plain_form(label[same]))
        same++;
    if (folder[same])
        return UNLIKE;
    if (!label[same])
        return strcmp(folder, label) ? ALIKE : IDENTICAL;
    const bool ends_a_name = label[same] == ',' || (label[same] == ' ' && is_wordnet_id(folder));
    return ends_a_name ? ALIKE_AT_START : UNLIKE;
}

// Finds the class whose label is most like the folder's name, or NO_INDEX.
static cli_status find_label(const char *folder, const label_list *labels, size_t *found) {
    const char *name = paths_last_name(folder);
    likeness best = UNLIKE;
    size_t rival = *found = NO_INDEX;
    for (size_t i = 0; i < labels->count; i++) {
        const char *label = labels_name(labels, i);
        const likeness own = label ? likeness_of(name, label) : UNLIKE;
        if (own > best) {
            best = own;
            *found = i;
            rival = NO_INDEX;
        } else if (own == best && own != UNLIKE) {
            rival = i;
        }
    }
    if (rival != NO_INDEX)
        return fail("%s could be class %zu or class %zu, which have the same label: name the "
                    "subfolder by its number",
                    folder, *found, rival);
    return CLI_OK;
}

static size_t number_of(const char *folder) {
    return label_index(span_of(paths_last_name(folder)));
}

static cli_status refuse_folder(const char *folder, const label_list *labels, size_t class_count) {
    if (labels->count)
        return fail("%s matches no class: name it by a label in %s, or by a number from 0 to %zu",
                    folder, labels->source, class_count - 1);
    return fail("%s matches no class: give --labels, or name it by a number from 0 to %zu", folder,
                class_count - 1);
}

static cli_status match_folders(const path_list *folders, const label_list *labels,
                                size_t class_count, size_t *classes) {
    // With the labels "1" to "10", a folder named 0 shows that the others may be class numbers too.
    const char *numeric_label = NULL;
    for (size_t i = 0; i < folders->count; i++) {
        CLI_TRY(find_label(folders->paths[i], labels, &classes[i]));
        const size_t number = number_of(folders->paths[i]);
        if (classes[i] != NO_INDEX && number != NO_INDEX && number != classes[i])
            numeric_label = folders->paths[i];
    }
    for (size_t i = 0; i < folders->count; i++) {
        if (classes[i] != NO_INDEX)
            continue;
        classes[i] = number_of(folders->paths[i]);
        if (classes[i] >= class_count)
            return refuse_folder(folders->paths[i], labels, class_count);
        if (numeric_label)
            return fail("%s matches no label, and %s could be a label or a class number: name all "
                        "the subfolders by their labels",
                        folders->paths[i], numeric_label);
    }
    return CLI_OK;
}

cli_status dataset_match(dataset *self, const label_list *labels, size_t class_count) {
    size_t *classes = allocate(self->folders.count, sizeof *classes);
    const cli_status status = match_folders(&self->folders, labels, class_count, classes);
    self->classes = allocate(self->files.count, sizeof *self->classes);
    for (size_t folder = 0, file = 0; folder < self->folders.count; folder++) {
        for (; file < self->ends[folder]; file++)
            self->classes[file] = (uint32_t)classes[folder];
    }
    free(classes);
    return status;
}
