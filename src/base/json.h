// Writing JSON, from left to right. The writer puts in the commas.
#pragma once

#include "base/buffer.h"

// Appends `text` in quotes, with no comma. A byte that is not UTF-8 becomes U+FFFD.
void json_quote(Buffer *json, Str text);

// Each of these writes one value: a member if it is given a `key`, and an item if that is NULL.
void json_str(Buffer *json, const char *key, Str text);
void json_text(Buffer *json, const char *key, const char *text);
void json_number(Buffer *json, const char *key, int64_t value);
void json_bool(Buffer *json, const char *key, bool value);
// `bracket` is '{' or '[', and then '}' or ']'.
void json_open(Buffer *json, const char *key, char bracket);
void json_close(Buffer *json, char bracket);
