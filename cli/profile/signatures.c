#include "profile/signatures.h"

#include "text.h"

static void print_names(const midge_entry *entry, size_t first, uint32_t count) {
    putchar('(');
    for (uint32_t i = 0; i < count; i++) {
        printf("%s", i ? ", " : "");
        text_print(stdout, midge_entry_port(entry, first + i).alias);
    }
    putchar(')');
}

void signatures_print(midge_file file) {
    for (uint32_t i = 0; midge_file_signature_key(file, i); i++) {
        const midge_entry entry = midge_file_entry(file, (int32_t)i);
        printf("%s  ", i ? "" : "\nsignatures\n");
        text_print(stdout, midge_file_signature_key(file, i));
        print_names(&entry, 0, entry.inputs.count);
        printf(" -> ");
        print_names(&entry, entry.inputs.count, entry.outputs.count);
        putchar('\n');
    }
}

static json_t *names_json(const midge_entry *entry, size_t first, uint32_t count) {
    json_t *names = json_array();
    for (uint32_t i = 0; i < count; i++)
        json_array_append_new(names, json_from_text(midge_entry_port(entry, first + i).alias));
    return names;
}

json_t *signatures_json(midge_file file) {
    json_t *list = json_array();
    for (uint32_t i = 0; midge_file_signature_key(file, i); i++) {
        const midge_entry entry = midge_file_entry(file, (int32_t)i);
        json_array_append_new(
            list,
            json_pack("{s:o, s:o, s:o}", "key", json_from_text(midge_file_signature_key(file, i)),
                      "inputs", names_json(&entry, 0, entry.inputs.count), "outputs",
                      names_json(&entry, entry.inputs.count, entry.outputs.count)));
    }
    return list;
}
