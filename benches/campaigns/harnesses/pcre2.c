// Compiles a pattern. Then both matchers try it on the pattern's own first bytes, and on a fixed text. No JIT.

#include "pcre2.h"
#include "sandbox.h"

#define FUEL 1000000
#define HEAP_SIZE (8 << 20)
#define MATCH_LIMIT 1000
#define MAX_SUBJECT_LEN 64
#define WORKSPACE_LEN 200

static const uint8_t TEXT[] = "aab Az_09\t-.(x)\r\n\xC3\xA9\xCE\xA9\xE2\x82\xAC\xF0\x9F\x98\x80 abcabc\n";

static void *allocate(size_t size, void *unused) { return sandbox_realloc(NULL, size); }

static void release(void *block, void *unused) {}

static void match(pcre2_general_context *memory, const pcre2_code *code, const uint8_t *subject, size_t len) {
    int workspace[WORKSPACE_LEN];
    pcre2_match_context *limits = pcre2_match_context_create(memory);
    pcre2_match_data *found = pcre2_match_data_create_from_pattern(code, memory);
    if (!limits || !found) return;
    pcre2_set_match_limit(limits, MATCH_LIMIT);
    pcre2_match(code, subject, len, 0, 0, found, limits);
    pcre2_dfa_match(code, subject, len, 0, 0, found, limits, workspace, WORKSPACE_LEN);
}

static void run(const uint8_t *data, size_t size) {
    int error;
    size_t offset;
    pcre2_general_context *memory = pcre2_general_context_create(allocate, release, NULL);
    sandbox_limit(FUEL);
    pcre2_code *code = pcre2_compile(data, size, 0, &error, &offset, pcre2_compile_context_create(memory));
    if (!code) return;
    match(memory, code, data, size < MAX_SUBJECT_LEN ? size : MAX_SUBJECT_LEN);
    match(memory, code, TEXT, sizeof TEXT - 1);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    sandbox_run(run, data, size, HEAP_SIZE);
    return 0;
}
