# The package has no tests. A script, as text and compiled, runs in a dynamic and a static Lua; the
# dynamic one loads a C module too.
# shellcheck disable=SC2086 # $EMULATOR and $CFLAGS are lists of words
cat debian/patches/000{2,1}-*.patch | patch -Rp1 # Debian's own makefile needs C++
build() { $MAKE -j"$JOBS" linux CC="$CC" AR="$AR rcu" RANLIB="$RANLIB" MYCFLAGS="$CFLAGS" "$@"; }

cat > check.lua << 'END'
local squares = coroutine.wrap(function() for n = 1, 5000 do coroutine.yield(n * n) end end)
local texts = {}
for square in squares do texts[#texts + 1] = string.format("%d", square) end
table.sort(texts)
assert(texts[1] == "1" and texts[#texts] == "9998244")
assert(table.concat(texts):gsub("[^7]", ""):len() > 1000)
assert(math.mininteger - 1 == math.maxinteger and 7 // -2 == -4 and 5.5 % -2 == -0.5)
assert(math.tointeger(2 ^ 63) == nil and 1 << 64 == 0 and ("\xff"):byte() == 255)
assert(string.unpack("<i2", string.pack("<i2", -300)) == -300 and utf8.char(8364) == "€")
assert(select(2, pcall(error, texts)) == texts and not load("return +"))
local function endless() return endless() + 1 end
assert(not pcall(endless))
print(string.format("%d %.4f %a", #texts, math.exp(1), 0.5))
END
check() {
    $EMULATOR src/luac -o check.luac check.lua
    [[ $($EMULATOR src/lua check.lua) == '5000 2.7183 0x1p-1' ]]
    [[ $($EMULATOR src/lua check.luac) == '5000 2.7183 0x1p-1' ]]
}

build
check
cat > half.c << 'END'
#include "lauxlib.h"
static int half(lua_State *L) { return lua_pushnumber(L, luaL_checknumber(L, 1) / 2), 1; }
int luaopen_half(lua_State *L) { return lua_pushcfunction(L, half), 1; }
END
$CC $CFLAGS -Isrc -shared -fPIC half.c -o half.so
$EMULATOR src/lua -e 'local half = require "half"; assert(half(5) == 2.5 and not pcall(half, {}))'

rm src/lua src/luac
build MYLDFLAGS=-static
check
