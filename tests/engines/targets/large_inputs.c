// Usage: large_inputs HEAD UNIT TAIL
//
// Makes AFL++'s calls on ever longer entries of UNIT between HEAD and TAIL, after short ones have filled the cache.
// Prints the peak memory in MB.
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>

void *afl_custom_init(void *afl, unsigned seed);
size_t afl_custom_fuzz(void *state, const char *entry, size_t len, const char **out, const char *donor,
                       size_t donor_len, size_t max_len);
int32_t afl_custom_init_trim(void *state, const char *entry, size_t len);

static char entry[4 << 20];

int main(int count, char **arguments) {
    void *state = afl_custom_init(NULL, 1);
    const struct { size_t len, entries; } stages[] = {{20000, 800}, {100000, 40}, {1000000, 8}, {4000000, 3}};
    for (int stage = 0; stage < 4; stage++) {
        for (size_t number = 0; number < stages[stage].entries; number++) {
            char *end = stpcpy(entry, arguments[1]);
            for (size_t units = stages[stage].len / strlen(arguments[2]) - number; units > 0; units--) {
                end = stpcpy(end, arguments[2]);
            }
            size_t len = stpcpy(end, arguments[3]) - entry;
            const char *out;
            for (int call = 0; call < 3; call++) {
                if (!afl_custom_fuzz(state, entry, len, &out, entry, len, sizeof entry)) return 1;
            }
            if (number == 0) afl_custom_init_trim(state, entry, len);
        }
    }
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    printf("peak %ld\n", usage.ru_maxrss * 1024 / 1000000);
}
