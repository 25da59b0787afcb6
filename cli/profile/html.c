#include "profile/html.h"

#include <inttypes.h>

#include "text.h"

static const char style[] =
    ":root{color-scheme:light dark;--ink:#1c2128;--soft:#5b6470;--line:#dde1e6;--paper:#fff;"
    "--card:#f4f6f8;--peak:#c4231a}\n"
    "@media(prefers-color-scheme:dark){:root{--ink:#e6e9ed;--soft:#9da7b3;--line:#363d47;"
    "--paper:#14181d;--card:#1e242b;--peak:#ff8177}}\n"
    "body{font:15px/1.5 system-ui,sans-serif;color:var(--ink);background:var(--paper);"
    "max-width:1180px;margin:2rem auto;padding:0 1rem}\n"
    "h1{margin:0;overflow-wrap:anywhere}h2{margin:2.2rem 0 .2rem}\n"
    "p{margin:.2rem 0 .8rem;color:var(--soft)}\n"
    "dl{display:flex;flex-wrap:wrap;gap:.7rem;margin:1rem 0}\n"
    "dl div{flex:1 1 9rem;background:var(--card);border-radius:8px;padding:.7rem 1rem}\n"
    "dt,small{color:var(--soft);font-size:13px}dd{margin:0}\n"
    "dd b{display:block;font-size:1.5rem;white-space:nowrap}\n"
    ".scroll{overflow-x:auto}\n"
    "table{border-collapse:collapse;width:100%;font-size:13px;font-variant-numeric:tabular-nums}\n"
    "th,td{padding:.25rem .5rem;text-align:left;white-space:nowrap;"
    "border-bottom:1px solid var(--line)}\n"
    "th{color:var(--soft)}.n{text-align:right}.wide{width:60%}tr:target{background:var(--card)}\n"
    ".name{max-width:13rem;overflow:hidden;text-overflow:ellipsis;color:var(--soft)}\n"
    "i{display:inline-block;width:.8em;height:.8em;border-radius:2px;background:var(--c)}\n"
    "svg{width:100%;margin-top:.6rem}text{font-size:12px;fill:var(--soft)}\n"
    "rect{fill:var(--c);fill-opacity:.8;stroke:var(--paper);stroke-width:.5}\n"
    "rect:hover{fill-opacity:1}.level{stroke:var(--line)}\n"
    ".peak{stroke:var(--peak);stroke-width:2;stroke-dasharray:5 3}\n"
    ".trend{fill:none;stroke:var(--ink);stroke-width:1.2}\n"
    "#peak{fill:var(--peak);font-weight:bold;font-size:13px}\n"
    ".c0{--c:#2f7ed8}.c1{--c:#e69f00}.c2{--c:#009e73}.c3{--c:#cc79a7}.c4{--c:#7b61d1}"
    ".c5{--c:#56c4e9}.c6{--c:#a8835a}.c7{--c:#98a0aa}\n";

number_text html_count(uint64_t count) {
    char digits[24];
    const int length = snprintf(digits, sizeof digits, "%" PRIu64, count);
    number_text result = {""};
    char *next = result.text;
    for (int i = 0; i < length; i++) {
        if (i && (length - i) % 3 == 0)
            *next++ = ',';
        *next++ = digits[i];
    }
    return result;
}

number_text html_bytes(uint64_t bytes) {
    static const char *const units[] = {"B", "KiB", "MiB", "GiB"};
    double value = (double)bytes;
    size_t unit = 0;
    for (; value >= 999.5 && unit + 1 < MIDGE_COUNT(units); unit++)
        value /= 1024;
    number_text result;
    snprintf(result.text, sizeof result.text, "%.3g %s", value, units[unit]);
    return result;
}

void html_print(FILE *stream, const char *before, const char *text, const char *after) {
    fputs(before, stream);
    text_print_html(stream, text ? text : "");
    fputs(after, stream);
}

void html_start_page(FILE *stream, const char *name) {
    fputs("<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
          "<meta name=\"viewport\" content=\"width=device-width,initial-scale=1\">\n"
          "<meta http-equiv=\"Content-Security-Policy\" "
          "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n",
          stream);
    html_print(stream, "<title>", name, "</title>\n");
    fprintf(stream, "<style>\n%s</style>\n", style);
    html_print(stream, "<h1>", name, "</h1>\n");
}

void html_write_card(FILE *stream, const char *title, const char *figure, const char *note,
                     const char *unit) {
    fprintf(stream, "<div><dt>%s</dt><dd><b>%s</b><small>%s %s</small></dd></div>\n", title, figure,
            note, unit);
}
