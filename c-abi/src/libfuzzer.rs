//! libFuzzer's custom mutator interface.

use std::ffi::{c_uint, c_void};
use std::ptr;
use std::sync::{Mutex, MutexGuard, PoisonError};

use gmut::Error;
use gmut::plugin::{BAD_SETTINGS_STATUS, Embedded, Host, Plugin};
use gmut_afl_mutator::borrow_bytes;

use crate::bundle::read_stored;
use crate::error::attempt;
use crate::grammar::{File, LoadOptions, read_files, read_options};
use crate::libfuzzer_mutate::byte_mutator;

/// libFuzzer passes no state of ours, so it is global.
static STATE: Mutex<State> = Mutex::new(State { embedded: None, plugin: None });

struct State {
    embedded: Option<Embedded>,
    /// Started by the first mutation, so that reproducing a crash and `-merge` need no settings.
    plugin: Option<Plugin>,
}

impl State {
    fn lock() -> MutexGuard<'static, Self> {
        STATE.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn embed(&mut self, embedded: Embedded) -> Result<(), Error> {
        if self.plugin.is_some() {
            return Err(Error::Setting("a grammar must be embedded before the first mutation".into()));
        }
        self.embedded = Some(embedded);
        Ok(())
    }

    #[inline]
    fn plugin(&mut self, seed: c_uint) -> &mut Plugin {
        let plugin = self.plugin.get_or_insert_with(|| start(self.embedded.take(), seed));
        plugin.reseed(seed.into());
        plugin
    }
}

#[cold]
fn start(embedded: Option<Embedded>, seed: c_uint) -> Plugin {
    extern "C" fn flush() {
        // The process may be ending from within a mutation.
        if let Ok(mut state) = STATE.try_lock() {
            state.plugin.iter_mut().for_each(Plugin::flush);
        }
    }
    // SAFETY: the handler is a plain function, and the C library runs it at the latest when this library is unloaded.
    unsafe { libc::atexit(flush) };
    let plugin = Plugin::start(embedded, seed.into(), Host::InProcess(byte_mutator()));
    // SAFETY: `_exit` asks nothing of its caller. Unlike `exit` it skips libFuzzer's exit handler, which may report
    // a crash and write an artifact.
    plugin.unwrap_or_else(|| unsafe { libc::_exit(BAD_SETTINGS_STATUS) })
}

/// Gives libFuzzer's mutator a grammar to use when GMUT_GRAMMAR is not set: its main file first, then any that it
/// refers to. The files are copied now and loaded at the first mutation. Returns false on failure.
///
/// # Safety
/// `files` points to `count` files.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gmut_libfuzzer_embed(files: *const File, count: usize, options: Option<&LoadOptions>) -> bool {
    attempt(|| {
        // SAFETY: the caller's promise.
        let (bundle, options) = unsafe { (read_files(files, count)?, read_options(options)) };
        State::lock().embed(Embedded { bundle, options })
    })
    .is_some()
}

/// As `gmut_libfuzzer_embed`, for a file that `gmut embed` wrote. That file calls this when the program starts.
///
/// # Safety
/// `bundle` is the one which that file defines: `extern const void *const gmut_bundle`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gmut_libfuzzer_embed_bundle(bundle: *const c_void) -> bool {
    // SAFETY: the caller's promise.
    attempt(|| State::lock().embed(unsafe { read_stored(bundle) }?)).is_some()
}

/// Called by libFuzzer to mutate `data` in place. The GMUT_* variables set it up.
///
/// # Safety
/// `data` points to `size` bytes, and has room for `max_size`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMFuzzerCustomMutator(data: *mut u8, size: usize, max_size: usize, seed: c_uint) -> usize {
    let mut state = State::lock();
    // SAFETY: the caller's promise. The input is not used again once `data` is written to.
    unsafe { deliver(state.plugin(seed).mutate(borrow_bytes(data, size), max_size), data, max_size) }
}

/// Called by libFuzzer to cross two inputs over into `out`.
///
/// # Safety
/// `data1` points to `size1` bytes and `data2` to `size2`. `out` has room for `max_out_size`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMFuzzerCustomCrossOver(
    data1: *const u8,
    size1: usize,
    data2: *const u8,
    size2: usize,
    out: *mut u8,
    max_out_size: usize,
    seed: c_uint,
) -> usize {
    let mut state = State::lock();
    // SAFETY: the caller's promise.
    unsafe {
        let (input, donor) = (borrow_bytes(data1, size1), borrow_bytes(data2, size2));
        deliver(state.plugin(seed).crossover(input, donor, max_out_size), out, max_out_size)
    }
}

/// # Safety
/// `destination` has room for `capacity` bytes, apart from `output`.
#[inline]
unsafe fn deliver(output: &[u8], destination: *mut u8, capacity: usize) -> usize {
    let len = output.len().min(capacity);
    // SAFETY: the caller's promise.
    unsafe { ptr::copy_nonoverlapping(output.as_ptr(), destination, len) };
    len
}
