// Bounds a run's work and memory by counting, so that an input ends at the same point on every machine.
//
// A metered target is compiled with -fsanitize-coverage=trace-pc, and each of its blocks costs one unit of fuel. When
// none is left the run is abandoned where it stands, which no handler, finalizer or library loop can prevent. So all of
// the target's state must lie in the sandbox's heap.

#include <stddef.h>
#include <stdint.h>

// Calls `run` with a fresh heap of `heap_size` bytes, at most 64 MiB. Until `sandbox_limit`, work is free.
void sandbox_run(void (*run)(const uint8_t *data, size_t size), const uint8_t *data, size_t size, size_t heap_size);
void sandbox_limit(long fuel);

// As realloc. Memory is taken back only when the run ends.
void *sandbox_realloc(void *block, size_t size);
size_t sandbox_size_of(const void *block);
