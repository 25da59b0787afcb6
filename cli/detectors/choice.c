#include "detectors/choice.h"

#include <string.h>

#include "detectors/candidate_table.h"
#include "detectors/ultralytics.h"
#include "text.h"

typedef enum { FITS_NOT, FITS_TRANSPOSED, FITS_AS_USUAL } fit;

// It goes by the shapes in the file, since the family must be known before an image is read.
static fit fits(const midge_entry *entry, const detector_family *family, detector_counts counts) {
    midge_tensor outputs[MAX_DETECTOR_OUTPUTS];
    if (entry->inputs.count != 1 || entry->outputs.count > MIDGE_COUNT(outputs))
        return FITS_NOT;
    for (uint32_t i = 0; i < entry->outputs.count; i++)
        outputs[i] = midge_entry_tensor(entry, 1 + i);
    const midge_shape input = midge_entry_tensor(entry, 0).shape;
    candidate_table table;
    if (!candidate_table_fit(family, counts, grid_of_shape(&input), outputs, entry->outputs.count,
                             &table))
        return FITS_NOT;
    return table.is_transposed == table.head->is_transposed ? FITS_AS_USUAL : FITS_TRANSPOSED;
}

// Lists every family if `entry` is NULL.
static family_names list_families(const midge_entry *entry, fit least) {
    family_names names = {""};
    for (size_t i = 0; i < detector_family_count; i++) {
        const detector_family *family = &detector_families[i];
        const size_t used = strlen(names.text);
        if (!entry || fits(entry, family, family->counts) >= least)
            snprintf(names.text + used, sizeof names.text - used, "%s%s", used ? ", " : "",
                     family->name);
    }
    return names;
}

family_names detector_fitting_families(const midge_entry *entry) {
    const family_names likely = list_families(entry, FITS_AS_USUAL);
    return *likely.text ? likely : list_families(entry, FITS_TRANSPOSED);
}

static const detector_family *family_by_title(const char *name) {
    for (size_t i = 0; name && i < detector_family_count; i++) {
        if (detector_families[i].title && text_has(name, detector_families[i].title))
            return &detector_families[i];
    }
    return NULL;
}

static cli_status refuse_shapes(const cli_options *options, const midge_entry *entry) {
    const family_names others = detector_fitting_families(entry);
    return fail("%s: the outputs do not have the shapes that %s has for this input: they fit %s",
                options->model, options->detector_family,
                *others.text ? others.text : "no known family");
}

cli_status detector_choose(const cli_options *options, const midge_model *model,
                           const midge_entry *entry, const midge_metadata *metadata,
                           detector_choice *choice) {
    static const image_recipe zero_to_one = {.std = 255};
    const ultralytics_facts facts = ultralytics_read(model, options->model);
    *choice =
        (detector_choice){.origin = FROM_METADATA, .image = facts.is_theirs ? &zero_to_one : NULL};

    const detector_family *family =
        facts.is_theirs ? facts.family : family_by_title(metadata->name);
    if (options->detector_family) {
        family = detector_family_named(options->detector_family);
        if (!family)
            return fail_usage("--decode takes one of %s, not \"%s\"",
                              list_families(NULL, FITS_NOT).text, options->detector_family);
    }
    if (!family)
        return CLI_OK;
    const detector_counts counts = facts.family == family ? facts.counts : family->counts;
    if (fits(entry, family, counts) == FITS_NOT)
        return options->detector_family ? refuse_shapes(options, entry) : CLI_OK;
    *choice = (detector_choice){
        family, counts, options->detector_family ? FROM_OPTIONS : FROM_METADATA, family->image};
    return CLI_OK;
}
