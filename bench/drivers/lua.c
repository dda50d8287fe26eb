// Runs a Lua script of calls, arithmetic, tables, strings, sorting and garbage.
#include <lauxlib.h>
#include <lualib.h>

#include "workload.h"

static const char script[] =
    "local function fibonacci(n) return n < 2 and n or fibonacci(n - 1) + fibonacci(n - 2) end\n"
    "local function tree(n) return n == 0 and {} or { tree(n - 1), tree(n - 1) } end\n"
    "local function size(node) return node[1] and 1 + size(node[1]) + size(node[2]) or 1 end\n"
    "local composite, primes, list, state, sum = {}, 0, {}, 1, 0.0\n"
    "for n = 2, 20000 do\n"
    "  if not composite[n] then\n"
    "    primes = primes + 1\n"
    "    for multiple = n * n, 20000, n do composite[multiple] = true end\n"
    "  end\n"
    "end\n"
    "for i = 1, 1200 do\n"
    "  state = state * 48271 % 2147483647\n"
    "  list[i] = ('%x'):format(state)\n"
    "end\n"
    "table.sort(list)\n"
    "local text = table.concat(list, ' '):gsub('%d%a+%d', string.upper)\n"
    "local body = { x = 1.0, speed = 0.0 }\n"
    "function body:step(time)\n"
    "  self.speed = self.speed - self.x * time\n"
    "  self.x = self.x + self.speed * time\n"
    "end\n"
    "for i = 1, 15000 do body:step(0.01) sum = sum + math.sqrt(i) * body.x end\n"
    "return table.concat({ fibonacci(21), size(tree(11)), primes, sum, text }, ' ')\n";

void run(int percent) {
    lua_State *lua = luaL_newstate();
    luaL_openlibs(lua);
    for (int i = 0; i < percent; i++) {
        size_t size;
        require(luaL_dostring(lua, script) == LUA_OK);
        const char *result = lua_tolstring(lua, -1, &size);
        sum_bytes(result, size);
        lua_pop(lua, 1);
    }
    lua_close(lua);
}
