// Uses libgmut and another Rust library in one program.

#include <assert.h>

#include "gmut.h"

bool other_library_catches_its_panic(void);

int main(void) {
    static const char grammar[] = "[[\"A\", \"a\"], [\"A\", \"({A})\"]]";
    gmut_file file = {"nested.json", (const uint8_t *)grammar, sizeof grammar - 1};
    assert(gmut_libfuzzer_embed(&file, 1, NULL));
    uint8_t data[64] = "a";
    size_t len = LLVMFuzzerCustomMutator(data, 1, sizeof data, 1);
    assert(len > 0 && len <= sizeof data);
    assert(!gmut_libfuzzer_embed(&file, 1, NULL));
    assert(other_library_catches_its_panic());
}
