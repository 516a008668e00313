#include "report/write/xml_text.h"

#include "base/json.h"

#include <string.h>

void xml_write_between(FILE *out, const char *markup, const char *text, const char *more_markup)
{
    fputs(markup, out);
    json_t *const utf8 = json_text(text);
    for (const char *c = json_string_value(utf8); *c; c++) {
        const bool noncharacter = strncmp(c, "\xEF\xBF\xBE", 3) == 0 || strncmp(c, "\xEF\xBF\xBF", 3) == 0;
        const char *const entity = *c == '<'   ? "&lt;"
                                   : *c == '>' ? "&gt;"
                                   : *c == '&' ? "&amp;"
                                   : *c == '"' ? "&quot;"
                                               : NULL;
        if (entity)
            fputs(entity, out);
        else if (*c == '\n' || *c == '\t')
            fprintf(out, "&#%d;", *c);
        else
            fputc(noncharacter || (unsigned char)*c < ' ' ? '?' : *c, out);
        c += noncharacter ? 2 : 0;
    }
    json_decref(utf8);
    fputs(more_markup, out);
}
