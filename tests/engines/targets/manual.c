// The harness that the commands in the docs build and run. It uses freed memory if its input holds "qzjxkvwq".
#include <stdint.h>
#include <stdlib.h>

#if __has_include("gmut.h")
#include "gmut.h"
#endif

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    // A fuzzer cannot read the word out of its hash.
    uint64_t window = 0;
    for (size_t at = 0; at < size; at++) {
        window = window << 8 | data[at];
        if ((window ^ window >> 29) * 0x9E3779B97F4A7C15 == 0xFACD408C54C63A9A) {
            char *volatile freed = malloc(1);
            free(freed);
            return *freed;
        }
    }
    return 0;
}
