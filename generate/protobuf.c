#include "protobuf.h"

enum { VARINT = 0, FIXED64 = 1, LENGTH_DELIMITED = 2, FIXED32 = 5 };

static bool mark_damaged(lm_message *message) {
    *message->is_damaged = true;
    message->rest.size = 0;
    return false;
}

static bool take_bytes(lm_message *message, uint64_t size, midge_string *taken) {
    if (size > message->rest.size)
        return mark_damaged(message);
    *taken = (midge_string){message->rest.bytes, (size_t)size};
    message->rest = (midge_string){taken->bytes + size, message->rest.size - taken->size};
    return true;
}

static bool take_varint(lm_message *message, uint64_t *value) {
    *value = 0;
    midge_string next;
    for (unsigned shift = 0; shift < 64 && take_bytes(message, 1, &next); shift += 7) {
        const uint8_t byte = (uint8_t)next.bytes[0];
        *value |= (uint64_t)(byte & 0x7F) << shift;
        if (byte < 0x80)
            return true;
    }
    return mark_damaged(message);
}

bool midge_lm_next_integer(lm_message *packed, uint64_t *value) {
    return packed->rest.size && take_varint(packed, value);
}

bool midge_lm_next_field(lm_message *message, lm_field *field) {
    uint64_t tag, size;
    if (!midge_lm_next_integer(message, &tag))
        return false;
    *field = (lm_field){.number = tag >> 3, .contents.is_damaged = message->is_damaged};
    midge_string fixed;
    switch (tag & 7) {
    case VARINT:
        return take_varint(message, &field->value);
    case LENGTH_DELIMITED:
        field->has_contents = true;
        return take_varint(message, &size) && take_bytes(message, size, &field->contents.rest);
    case FIXED32:
    case FIXED64:
        if (!take_bytes(message, (tag & 7) == FIXED32 ? 4 : 8, &fixed))
            return false;
        field->value = midge_lm_load((const uint8_t *)fixed.bytes, fixed.size);
        return true;
    default:
        return mark_damaged(message);
    }
}

lm_field midge_lm_find_field(lm_message message, uint64_t number) {
    lm_field found = {.contents.is_damaged = message.is_damaged};
    for (lm_field field; midge_lm_next_field(&message, &field);) {
        if (field.number == number)
            found = field;
    }
    return found;
}
