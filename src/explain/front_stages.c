// What the stages from source text to IR have in common: they take one C source at a time.
#include "explain/front_stages.h"

bool explain_each_c_source(Explanation *explanation, UnitTeller *tell) {
    Buffer *json = explanation->json;
    bool was_reached = false;
    if (json)
        json_open(json, NULL, '[');
    for (uint32_t i = 0; i < explanation->units.count; i++) {
        const Step *step = &explanation->units.items[i].step;
        if (step->language != LANGUAGE_C && step->language != LANGUAGE_PREPROCESSED)
            continue;
        if (json) {
            json_open(json, NULL, '{');
            json_text(json, "path", step->path);
        } else if (explanation->units.count > 1) {
            buffer_format(explanation->text, "%s%s:\n", explanation->text->length ? "\n" : "",
                          step->path);
        }
        Heap *heap = heap_create();
        was_reached |= tell(explanation, step, heap);
        heap_destroy(heap);
        if (json)
            json_close(json, '}');
    }
    if (json)
        json_close(json, ']');
    return was_reached;
}
