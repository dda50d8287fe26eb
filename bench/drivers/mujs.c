// Runs a JavaScript program of calls, objects, arrays, strings, regular expressions and JSON.
#include <mujs.h>
#include <string.h>

#include "workload.h"

static const char script[] =
    "function ways(n) { return n < 3 ? n : ways(n - 1) + ways(n - 2); }\n"
    "function Point(x, y) { this.x = x; this.y = y; }\n"
    "Point.prototype.plus = function (p) { return new Point(this.x + p.x, this.y + p.y); };\n"
    "function work() {\n"
    "  var state = 1, counts = {}, list = [], point = new Point(0, 0), bits = 0, i;\n"
    "  for (i = 0; i < 250; i++) {\n"
    "    state = state * 48271 % 2147483647;\n"
    "    list.push(state.toString(16));\n"
    "    counts[state % 97] = (counts[state % 97] || 0) + 1;\n"
    "  }\n"
    "  for (i = 0; i < 800; i++) point = point.plus(new Point(i / 8, Math.sqrt(i)));\n"
    "  for (i = 0; i < 8000; i++) bits = (bits << 3 ^ bits >>> 5) + i | 0;\n"
    "  var text = list.sort().join(' ').replace(/\\d[a-f]+\\d/g, '<$&>');\n"
    "  return JSON.stringify([ways(18), JSON.parse(JSON.stringify(counts)), point, bits, text]);\n"
    "}\n";

void run(int percent) {
    js_State *js = js_newstate(NULL, NULL, 0);
    require(js_dostring(js, script) == 0);
    for (int i = 0; i < percent; i++) {
        js_getglobal(js, "work");
        js_pushnull(js);
        require(js_pcall(js, 0) == 0);
        const char *result = js_tostring(js, -1);
        sum_bytes(result, strlen(result));
        js_pop(js, 1);
    }
    js_freestate(js);
}
