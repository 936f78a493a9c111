// Runs a chunk in a fresh state. The io, os, package and debug libraries are not even linked.

#include "lauxlib.h"
#include "lua.h"
#include "lualib.h"
#include "sandbox.h"

#define FUEL 300000
#define HEAP_SIZE (4 << 20)

static const luaL_Reg LIBRARIES[] = {
    {LUA_GNAME, luaopen_base},        {LUA_COLIBNAME, luaopen_coroutine}, {LUA_TABLIBNAME, luaopen_table},
    {LUA_STRLIBNAME, luaopen_string}, {LUA_MATHLIBNAME, luaopen_math},    {LUA_UTF8LIBNAME, luaopen_utf8},
};

static void *allocate(void *unused, void *block, size_t old_size, size_t size) {
    return size ? sandbox_realloc(block, size) : NULL;
}

// `load`, for text only: Lua does not check bytecode, so a forged chunk could do anything.
static int load_text(lua_State *lua) {
    if (lua_gettop(lua) < 3) lua_settop(lua, 3);
    lua_pushliteral(lua, "t");
    lua_replace(lua, 3);
    return lua_tocfunction(lua, lua_upvalueindex(1))(lua);
}

static void run(const uint8_t *data, size_t size) {
    lua_State *lua = lua_newstate(allocate, NULL);
    for (size_t i = 0; i < sizeof LIBRARIES / sizeof *LIBRARIES; i++) {
        luaL_requiref(lua, LIBRARIES[i].name, LIBRARIES[i].func, 1);
        lua_pop(lua, 1);
    }
    lua_pushnil(lua);
    lua_setglobal(lua, "dofile");
    lua_pushnil(lua);
    lua_setglobal(lua, "loadfile");
    lua_getglobal(lua, "load");
    lua_pushcclosure(lua, load_text, 1);
    lua_setglobal(lua, "load");

    sandbox_limit(FUEL);
    if (luaL_loadbufferx(lua, (const char *)data, size, "=input", "t") == LUA_OK) lua_pcall(lua, 0, 0, 0);
    lua_close(lua);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    sandbox_run(run, data, size, HEAP_SIZE);
    return 0;
}
