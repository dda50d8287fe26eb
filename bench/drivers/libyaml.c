// Parses a YAML document into events, and emits them again.
#include <yaml.h>

#include "workload.h"

enum { RECORDS = 1500, ROOM = RECORDS * 400 };

static size_t write_document(char *text) {
    char *end = text;
    for (int i = 0; i < RECORDS; i++) {
        end += sprintf(end, "- id: %u\n", random_below(1000000));
        end += sprintf(end, "  name: \"%s\\t\u00e9\"\n", random_word());
        end += sprintf(end, "  tags: [%s, {size: %d}] # a comment\n", random_word(), i);
        end += sprintf(end, "  notes: |\n   ");
        for (int words = random_below(12); words >= 0; words--)
            end += sprintf(end, " %s", random_word());
        *end++ = '\n';
    }
    return end - text;
}

void run(int percent) {
    unsigned char *text = allocate(ROOM), *output = allocate(ROOM);
    size_t size = write_document((char *)text), written;
    for (int i = 0; i < percent; i++) {
        yaml_parser_t parser;
        yaml_emitter_t emitter;
        yaml_event_t event;
        yaml_parser_initialize(&parser);
        yaml_parser_set_input_string(&parser, text, size);
        yaml_emitter_initialize(&emitter);
        yaml_emitter_set_output_string(&emitter, output, ROOM, &written);
        do
            require(yaml_parser_parse(&parser, &event) && yaml_emitter_emit(&emitter, &event));
        while (event.type != YAML_STREAM_END_EVENT);
        sum_bytes(output, written);
        yaml_emitter_delete(&emitter);
        yaml_parser_delete(&parser);
    }
}
