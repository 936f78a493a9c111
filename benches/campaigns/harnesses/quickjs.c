// Runs a script and its jobs in a fresh runtime. There is no module loader, and the std and os modules are not linked.

#include <string.h>

#include "quickjs.h"
#include "sandbox.h"

#define FUEL 1000000
#define HEAP_SIZE (16 << 20)
#define STACK_SIZE (256 << 10)

static void *reallocate(void *unused, void *block, size_t size) { return size ? sandbox_realloc(block, size) : NULL; }

static void *allocate(void *unused, size_t size) { return sandbox_realloc(NULL, size); }

static void *allocate_zeroed(void *unused, size_t count, size_t size) {
    void *block = __builtin_mul_overflow(count, size, &size) ? NULL : allocate(unused, size);
    return block ? memset(block, 0, size) : NULL;
}

static void release(void *unused, void *block) {}

static int fixed_bytes(void *unused, uint8_t *bytes, size_t len) {
    memset(bytes, 0x5A, len);
    return 0;
}

static void run(const uint8_t *data, size_t size) {
    static const JSMallocFunctions HEAP = {allocate_zeroed, allocate, release, reallocate, sandbox_size_of};
    static const JSRuntimeOptions OPTIONS = {
        .version = JS_RUNTIME_OPTIONS_VERSION, .malloc_functions = &HEAP, .random_bytes = fixed_bytes};
    char *script = allocate_zeroed(NULL, size + 1, 1);
    if (!script) return;
    memcpy(script, data, size);
    JSRuntime *runtime = JS_NewRuntime3(&OPTIONS);
    JS_SetMaxStackSize(runtime, STACK_SIZE);
    JSContext *context = JS_NewContext(runtime), *job_context;

    sandbox_limit(FUEL);
    JS_FreeValue(context, JS_Eval(context, script, size, "input", JS_EVAL_TYPE_GLOBAL));
    while (JS_ExecutePendingJob(runtime, &job_context) != 0) {}
    JS_FreeContext(context);
    JS_FreeRuntime(runtime);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    sandbox_run(run, data, size, HEAP_SIZE);
    return 0;
}
