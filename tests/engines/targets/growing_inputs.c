// Shows the plugin 300,000 JSON arrays, each a little longer than the last, so that few fit where an earlier one lay.
// Prints the peak memory in MB.
#include <stdint.h>
#include <stdio.h>
#include <sys/resource.h>

#define ENTRIES 300000L
#define MOST_ITEMS 200

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t len, size_t max_len, unsigned seed);

int main(void) {
    char entry[4096];
    for (long number = 0; number < ENTRIES; number++) {
        int len = sprintf(entry, "[%ld", number);
        for (int item = 0; item < MOST_ITEMS * number * number / (ENTRIES * ENTRIES); item++) {
            len += sprintf(entry + len, ",%d", item);
        }
        entry[len++] = ']';
        if (!LLVMFuzzerCustomMutator((uint8_t *)entry, len, sizeof entry, number)) return 1;
    }
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    printf("peak %ld\n", usage.ru_maxrss * 1024 / 1000000);
}
