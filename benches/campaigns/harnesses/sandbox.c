#include "sandbox.h"

#include <limits.h>
#include <setjmp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <time.h>

// Some targets hash addresses, so the heap asks for the same one in every process.
#define HEAP_ADDRESS ((void *)0x200000000000)
#define MAX_HEAP_SIZE (64 << 20)
#define ALIGNMENT 16
// So that a long input is not used up by parsing it.
#define FUEL_PER_BYTE 100

static jmp_buf abandon;
static long fuel = LONG_MAX, fuel_for_reading;
static char *heap, *heap_next, *heap_end;

// libFuzzer defines the plain name, so the linker is told to --wrap it.
void __wrap___sanitizer_cov_trace_pc(void) {
    if (--fuel < 0) _longjmp(abandon, 1);
}

void sandbox_limit(long units) { fuel = units + fuel_for_reading; }

void sandbox_run(void (*run)(const uint8_t *, size_t), const uint8_t *data, size_t size, size_t heap_size) {
    if (!heap) heap = mmap(HEAP_ADDRESS, MAX_HEAP_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (heap == MAP_FAILED || heap_size > MAX_HEAP_SIZE) abort();
    fuel_for_reading = FUEL_PER_BYTE * size;
    heap_next = heap;
    heap_end = heap + heap_size;
    if (!_setjmp(abandon)) run(data, size);
    fuel = LONG_MAX;
}

size_t sandbox_size_of(const void *block) { return block ? ((const size_t *)block)[-1] : 0; }

void *sandbox_realloc(void *block, size_t size) {
    size_t old_size = sandbox_size_of(block);
    if (block && size <= old_size) return block;
    if (size > MAX_HEAP_SIZE) return NULL;
    size = (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    char *grown = block && (char *)block + old_size == heap_next ? block : heap_next + ALIGNMENT;
    if ((ptrdiff_t)size > heap_end - grown) return NULL;
    heap_next = grown + size;
    ((size_t *)grown)[-1] = size;
    if (block && grown != block) memcpy(grown, block, old_size);
    return grown;
}

// Targets are compiled to call these in place of the clocks, which therefore stand still.

time_t sandbox_time(time_t *now) { return now ? *now = 0 : 0; }

clock_t sandbox_clock(void) { return 0; }

int sandbox_gettimeofday(struct timeval *now, void *zone) {
    *now = (struct timeval){0};
    return 0;
}

int sandbox_clock_gettime(clockid_t clock, struct timespec *now) {
    *now = (struct timespec){0};
    return 0;
}
