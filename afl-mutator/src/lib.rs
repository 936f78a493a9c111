//! AFL++'s custom mutator interface. `libgmut.so` exports these functions.
//!
//! AFL++ passes the pointer from [`afl_custom_init`] back as `state`, from one thread. It never frees a buffer
//! that it is given, and is done with each before the next call.

mod chain;
mod trim;

use std::ffi::{CStr, OsStr, c_char, c_uint, c_void};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::{fs, process, slice};

use gmut::plugin::{BAD_SETTINGS_STATUS, Host, Plugin};

use chain::Chain;
use trim::Trimmer;

/// One call in this many crosses over. The pool already spreads the queue's small fragments.
const CROSSOVER_PERIOD: u64 = 4;

/// What lives from [`afl_custom_init`] to [`afl_custom_deinit`].
pub struct State {
    plugin: Plugin,
    chain: Chain,
    trimmer: Trimmer,
    calls: u64,
    description: Vec<u8>,
}

/// A C buffer as a slice. Null counts as empty.
///
/// # Safety
/// Unless null, `data` points to `len` bytes that do not change during `'a`.
#[inline]
pub unsafe fn borrow_bytes<'a>(data: *const u8, len: usize) -> &'a [u8] {
    // SAFETY: the caller's promise.
    if data.is_null() { &[] } else { unsafe { slice::from_raw_parts(data, len) } }
}

/// Reads the settings. AFL++ does not check for a null result, so bad ones end the process here.
#[unsafe(no_mangle)]
pub extern "C" fn afl_custom_init(_afl: *mut c_void, seed: c_uint) -> Box<State> {
    let plugin = Plugin::start(None, seed.into(), Host::Apart).unwrap_or_else(|| process::exit(BAD_SETTINGS_STATUS));
    Box::new(State {
        trimmer: Trimmer::new(plugin.grammar(), plugin.budget()),
        plugin,
        chain: Chain::default(),
        calls: 0,
        description: Vec::new(),
    })
}

/// Frees the state.
#[unsafe(no_mangle)]
pub extern "C" fn afl_custom_deinit(state: Option<Box<State>>) {
    state.into_iter().for_each(|mut state| state.plugin.flush());
}

/// Mutates `input`, or crosses it with `donor`, another entry of the queue.
///
/// # Safety
/// `input` and, unless null, `donor` point to as many bytes as their lengths say.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn afl_custom_fuzz(
    state: &mut State,
    input: *const u8,
    input_len: usize,
    output: &mut *const u8,
    donor: *const u8,
    donor_len: usize,
    max_len: usize,
) -> usize {
    // SAFETY: both are AFL++'s own buffers, which it leaves alone during the call.
    let (input, donor) = unsafe { (borrow_bytes(input, input_len), borrow_bytes(donor, donor_len)) };
    let State { plugin, chain, calls, .. } = state;
    *calls += 1;
    let crosses = calls.is_multiple_of(CROSSOVER_PERIOD) && !donor.is_empty();
    let mutant = chain.extend(input, move |input| {
        if crosses { plugin.crossover(input, donor, max_len) } else { plugin.mutate(input, max_len) }
    });
    *output = mutant.as_ptr();
    mutant.len()
}

/// With `GMUT_FIX=1`, repairs the computed fields of what AFL++'s own stages make. gmut's outputs are as it meant them.
///
/// # Safety
/// `input` points to `len` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn afl_custom_post_process(
    state: &mut State,
    input: *const u8,
    len: usize,
    output: &mut *const u8,
) -> usize {
    // SAFETY: it is AFL++'s own buffer, which it leaves alone during the call.
    let input = unsafe { borrow_bytes(input, len) };
    let fixed = (!state.chain.is_last_output(input))
        .then(|| state.plugin.fix(input))
        .flatten()
        .filter(|fixed| !fixed.is_empty() && *fixed != input)
        .unwrap_or(input);
    *output = fixed.as_ptr();
    fixed.len()
}

/// Names the edits behind the last output, for the name of its file: `gmut+splice+hoist`.
#[unsafe(no_mangle)]
pub extern "C" fn afl_custom_describe(state: &mut State, max_len: usize) -> *const c_char {
    let State { plugin, description, .. } = state;
    b"gmut".as_slice().clone_into(description);
    for name in plugin.last_operators() {
        description.push(b'+');
        // A slash would end afl-fuzz, and commas and colons divide the fields of a name.
        description.extend(name.bytes().map(|byte| if byte.is_ascii_alphanumeric() { byte } else { b'_' }));
    }
    description.truncate(max_len.saturating_sub(1));
    description.push(0);
    description.as_ptr().cast()
}

/// Learns from a seed or a find. The result tells AFL++ that the file is unchanged.
///
/// # Safety
/// `path` is a C string.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn afl_custom_queue_new_entry(state: &mut State, path: *const c_char, _: *const c_char) -> u8 {
    // SAFETY: AFL++ passes the name of the entry's file.
    let path = OsStr::from_bytes(unsafe { CStr::from_ptr(path) }.to_bytes());
    // An entry that cannot be read now is still parsed when its turn comes.
    match fs::read(path) {
        Ok(entry) if is_minor(path.as_ref()) => state.plugin.learn_minor(&entry),
        Ok(entry) => state.plugin.learn(&entry),
        Err(_) => {}
    }
    0
}

/// AFL++ names the parent of each find, and marks those that reached a new edge.
fn is_minor(entry: &Path) -> bool {
    let name = entry.file_name().unwrap_or_default().to_string_lossy();
    name.contains(",src:") && !name.contains(",+cov")
}

/// Starts to trim an entry, and returns the most steps that it will take.
///
/// # Safety
/// `entry` points to `len` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn afl_custom_init_trim(state: &mut State, entry: *const u8, len: usize) -> i32 {
    // SAFETY: it is AFL++'s own buffer, and the trimmer copies it.
    state.trimmer.start(unsafe { borrow_bytes(entry, len) })
}

/// The shorter input to try in this step.
#[unsafe(no_mangle)]
pub extern "C" fn afl_custom_trim(state: &mut State, output: &mut *const u8) -> usize {
    let candidate = state.trimmer.candidate();
    *output = candidate.as_ptr();
    candidate.len()
}

/// Hears whether the candidate kept the entry's coverage, and returns the number of the next step.
#[unsafe(no_mangle)]
pub extern "C" fn afl_custom_post_trim(state: &mut State, same_coverage: u8) -> i32 {
    state.trimmer.advance(same_coverage != 0)
}
