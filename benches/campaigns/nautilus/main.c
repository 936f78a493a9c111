// Stands in for libFuzzer's runtime, so that Nautilus runs the very objects that libFuzzer does.

#include <stddef.h>
#include <stdint.h>

void nautilus_fuzz(uint8_t *counters, size_t count);

extern uint8_t __start___sancov_cntrs[], __stop___sancov_cntrs[];
_Thread_local uintptr_t __sancov_lowest_stack;

// Nautilus uses the counters alone.
#define IGNORE(hook) \
    void __sanitizer_cov_##hook(void) {}
IGNORE(8bit_counters_init) IGNORE(pcs_init) IGNORE(trace_pc_indir) IGNORE(trace_switch)
IGNORE(trace_cmp1) IGNORE(trace_cmp2) IGNORE(trace_cmp4) IGNORE(trace_cmp8)
IGNORE(trace_const_cmp1) IGNORE(trace_const_cmp2) IGNORE(trace_const_cmp4) IGNORE(trace_const_cmp8)

int main(void) { nautilus_fuzz(__start___sancov_cntrs, __stop___sancov_cntrs - __start___sancov_cntrs); }
