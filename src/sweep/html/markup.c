/* Text as HTML, and the page's style sheet. */
#include "base/json.h"
#include "sweep/html/parts.h"

void html_add_text(struct text *page, const char *text)
{
    json_t *const valid = json_text(text);
    for (const char *next = json_string_value(valid); *next; next++) {
        if (strchr("<>&\"'", *next))
            text_printf(page, "&#%d;", *next);
        else
            text_add_bytes(page, (unsigned char)*next < ' ' ? " " : next, 1);
    }
    json_decref(valid);
}

void html_add_element(struct text *page, const char *tag, const char *text)
{
    text_printf(page, "<%s>", tag);
    html_add_text(page, text);
    text_printf(page, "</%.*s>", (int)strcspn(tag, " "), tag);
}

void html_add_style(struct text *page)
{
    text_add(page,
             "<style>\n"
             "body{font:16px/1.5 system-ui,sans-serif;color:#222;background:#fff;max-width:1040px;margin:0 auto;"
             "padding:16px;overflow-wrap:anywhere}\n"
             "h1{font-size:1.7em;line-height:1.2;margin:.6em 0 .3em}\n"
             "h2{font-size:1.3em;margin:1.6em 0 .4em;padding-top:.6em;border-top:1px solid #ddd}\n"
             "h3{font-size:1.05em;margin:1.4em 0 .2em}\n"
             "p{margin:.3em 0}a{color:#0060a0}summary{cursor:pointer;color:#0060a0;margin:.4em 0}\n"
             "code{font:.85em ui-monospace,monospace;background:#f3f3f3;padding:.15em .35em;border-radius:3px;"
             "display:inline-block}\n"
             ".note{color:#595959;font-size:.9em}\n"
             ".finding{border-left:4px solid var(--edge);padding:.1em 0 .1em .8em;margin:.7em 0;font-size:.95em}\n"
             ".finding p{margin:.1em 0}\n"
             ".tag{background:var(--fill);border-radius:3px;padding:.05em .45em;margin-right:.4em;font-size:.9em}\n"
             ".fault{--edge:#d55e00;--fill:#f6c3a3}.limit{--edge:#e69f00;--fill:#fdeebf}\n"
             ".plain{--edge:#bbb;--fill:#eee}.fine{--edge:#0072b2;--fill:#e8f2f9}\n"
             ".scroll{overflow-x:auto;margin:.6em 0}\n"
             "table{border-collapse:collapse;font-size:.88em;overflow-wrap:normal;font-variant-numeric:tabular-nums}\n"
             "th,td{padding:.3em .6em;text-align:left;vertical-align:top}\n"
             "td.fault,td.limit,td.fine,td.plain{background:var(--fill)}\n"
             ".overview{width:100%}.overview td{border:2px solid #fff;line-height:1.35}\n"
             ".overview tbody th{max-width:14em;overflow-wrap:break-word}\n"
             ".overview small{display:block;color:#333}\n"
             ".figures{width:100%}.figures td{white-space:nowrap;border-top:1px solid #e4e4e4}\n"
             ".figures th{vertical-align:bottom}.figures tr>:nth-child(n+4){text-align:right}\n"
             ".plots{display:grid;grid-template-columns:1fr 1fr;gap:4px 16px;align-items:end}\n"
             ".plots img{width:100%;height:auto;break-inside:avoid}\n"
             "@media(max-width:720px){body{padding:10px;font-size:15px}.plots{grid-template-columns:1fr}"
             "th,td{padding:.25em .3em}.overview{font-size:.7em}}\n"
             "</style>\n");
}

const char *severity_style(enum severity severity)
{
    static const char *const styles[] = {[SEVERITY_NONFINITE] = "fault",
                                         [SEVERITY_LOST] = "fault",
                                         [SEVERITY_ERROR] = "limit",
                                         [SEVERITY_REMOTE] = "plain",
                                         [SEVERITY_NOTE] = "plain"};
    return styles[severity];
}
