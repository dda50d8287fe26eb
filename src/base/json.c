// JSON as RFC 8259 has it. Whether a comma is due can be read off the last byte written.
#include "base/json.h"

#include "base/utf8.h"

void json_quote(Buffer *json, Str text) {
    buffer_byte(json, '"');
    for (size_t i = 0, length; i < text.length; i += MAX(length, 1)) {
        uint32_t code;
        length = utf8_decode(text.text + i, &code);
        if (length == 0 || length > text.length - i)
            buffer_text(json, "\\ufffd");
        else if (code == '"' || code == '\\')
            buffer_format(json, "\\%c", (int)code);
        else if (code < ' ' || (code >= 0x7f && code < 0xa0))
            buffer_format(json, "\\u%04x", code);
        else
            buffer_append(json, text.text + i, length);
    }
    buffer_byte(json, '"');
}

static void begin_value(Buffer *json, const char *key) {
    if (json->length != 0 && !strchr("{[:,", json->bytes[json->length - 1]))
        buffer_byte(json, ',');
    if (key) {
        json_quote(json, str_from(key));
        buffer_byte(json, ':');
    }
}

void json_str(Buffer *json, const char *key, Str text) {
    begin_value(json, key);
    json_quote(json, text);
}

void json_text(Buffer *json, const char *key, const char *text) {
    json_str(json, key, str_from(text));
}

void json_number(Buffer *json, const char *key, int64_t value) {
    begin_value(json, key);
    buffer_decimal(json, value);
}

void json_bool(Buffer *json, const char *key, bool value) {
    begin_value(json, key);
    buffer_text(json, value ? "true" : "false");
}

void json_open(Buffer *json, const char *key, char bracket) {
    begin_value(json, key);
    buffer_byte(json, bracket);
}

void json_close(Buffer *json, char bracket) {
    buffer_byte(json, bracket);
}
