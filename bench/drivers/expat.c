// Parses an XML document with namespaces, attributes and entities.
#include <expat.h>
#include <stdio.h>

#include "workload.h"

enum { RECORDS = 4500 };

static size_t write_document(char *text) {
    char *end = text + sprintf(text, "<?xml version='1.0'?>\n<list xmlns:x='urn:x'>\n");
    for (int i = 0; i < RECORDS; i++) {
        const char *tag = random_word();
        end += sprintf(end, "  <%s id='%d' x:kind=\"%s &amp; &#233;\">", tag, i, random_word());
        for (int words = random_below(20); words >= 0; words--)
            end += sprintf(end, words % 7 == 6 ? "<x:%s/>" : "%s ", random_word());
        end += sprintf(end, "</%s><!-- \u00e9 -->\n", tag);
    }
    return end + sprintf(end, "</list>\n") - text;
}

static void sum_element(void *unused, const char *name, const char **attributes) {
    sum_number(name[0]);
    for (; *attributes; attributes++)
        sum_number(**attributes);
}

static void sum_text(void *unused, const char *text, int size) {
    sum_number(size);
}

void run(int percent) {
    char *text = allocate(RECORDS * 500);
    size_t size = write_document(text);
    for (int i = 0; i < percent; i++) {
        XML_Parser parser = XML_ParserCreateNS(NULL, ' ');
        XML_SetHashSalt(parser, 1);
        XML_SetStartElementHandler(parser, sum_element);
        XML_SetCharacterDataHandler(parser, sum_text);
        require(XML_Parse(parser, text, size, true) == XML_STATUS_OK);
        XML_ParserFree(parser);
    }
}
