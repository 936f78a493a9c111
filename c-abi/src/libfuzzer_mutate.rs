//! Finds `LLVMFuzzerMutate`, libFuzzer's own mutator, which knows its dictionary and the target's comparisons.

use std::arch::global_asm;
use std::sync::OnceLock;

use gmut::ByteMutator;

/// The type of LLVMFuzzerMutate.
pub type MutateFn = Option<unsafe extern "C" fn(data: *mut u8, size: usize, max_size: usize) -> usize>;

// Under AFL++ the symbol does not exist, and a plain reference would keep the library from loading.
// Stable Rust has no weak references, so the assembler stores one in a slot.
global_asm!(
    ".weak LLVMFuzzerMutate",
    ".pushsection .data.rel.ro.gmut_linked_mutate, \"aw\"",
    ".balign 8",
    ".globl gmut_linked_mutate",
    ".hidden gmut_linked_mutate",
    "gmut_linked_mutate: .dc.a LLVMFuzzerMutate",
    ".popsection",
);

// SAFETY: the slot is defined above, never changes after loading, and holds null or a function of this type.
unsafe extern "C" {
    safe static gmut_linked_mutate: MutateFn;
}

static GIVEN: OnceLock<MutateFn> = OnceLock::new();

/// Hands over LLVMFuzzerMutate, which libgmut cannot find by itself when it is loaded with dlopen.
/// Call it once, before fuzzing starts.
///
/// # Safety
/// `mutate` writes at most `max_size` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gmut_libfuzzer_set_mutate(mutate: MutateFn) {
    let _ = GIVEN.set(mutate);
}

fn find() -> MutateFn {
    GIVEN.get().copied().flatten().or(gmut_linked_mutate)
}

/// `LLVMFuzzerMutate` behind a safe signature, if this process has it.
pub fn byte_mutator() -> Option<ByteMutator> {
    find().map(|_| mutate_bytes as ByteMutator)
}

fn mutate_bytes(buffer: &mut [u8], len: usize) -> usize {
    let (len, capacity) = (len.min(buffer.len()), buffer.len());
    match find() {
        // SAFETY: it stays within the capacity, which it asserts is not 0.
        Some(mutate) if capacity > 0 => unsafe { mutate(buffer.as_mut_ptr(), len, capacity) }.min(capacity),
        _ => len,
    }
}
