//! Loads the copy of libgmut.so that the fuzz binary carries. The types here mirror `include/gmut.h`.

use std::error::Error;
use std::ffi::{CStr, c_char, c_void};
use std::fs::File;
use std::io::Write;
use std::os::fd::IntoRawFd;
use std::ptr;

use rustix::fs::{MemfdFlags, memfd_create};

static IMAGE: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/libgmut.so"));

type ByteMutate = unsafe extern "C" fn(*mut u8, usize, usize) -> usize;
type Mutate = unsafe extern "C" fn(*mut u8, usize, usize, u32) -> usize;
type Crossover = unsafe extern "C" fn(*const u8, usize, *const u8, usize, *mut u8, usize, u32) -> usize;
type Embed = unsafe extern "C" fn(*const SourceFile, usize, &LoadOptions) -> bool;

#[repr(C)]
struct SourceFile {
    name: *const c_char,
    data: *const u8,
    len: usize,
}

#[repr(C)]
struct LoadOptions {
    start: *const c_char,
    prefix: usize,
    parser: *const c_char,
    language: *const c_void,
    rules: *const c_char,
}

/// A grammar as `mutator!` embeds it.
pub struct Grammar {
    /// The name and text of each source file, the main one first.
    pub files: &'static [(&'static CStr, &'static str)],
    /// The start rule, if not the grammar's own.
    pub start: Option<&'static CStr>,
    /// The count of raw bytes before the grammar's part.
    pub prefix: usize,
}

/// libgmut's entry points for libFuzzer.
pub struct Library {
    /// `LLVMFuzzerCustomMutator`.
    pub mutate: Mutate,
    /// `LLVMFuzzerCustomCrossOver`.
    pub crossover: Crossover,
}

impl Library {
    /// Loads libgmut for the rest of the process, or ends the process as bad settings do.
    pub fn load(grammar: &Grammar, byte_mutate: ByteMutate) -> Self {
        Self::try_load(grammar, byte_mutate).unwrap_or_else(|error| {
            let cause = error.source().map(|cause| format!(": {cause}")).unwrap_or_default();
            eprintln!("gmut: cannot load the mutator: {error}{cause}");
            // SAFETY: `_exit` asks nothing of its caller. libFuzzer would report a panic as the target's crash.
            unsafe { libc::_exit(2) }
        })
    }

    fn try_load(grammar: &Grammar, byte_mutate: ByteMutate) -> Result<Self, Box<dyn Error>> {
        if IMAGE.is_empty() {
            return Err("this binary was not built for fuzzing: use `cargo fuzz`, or pass `--cfg fuzzing`".into());
        }
        // A file in memory leaves nothing behind, and needs no folder that is both writable and executable.
        let mut image = File::from(memfd_create("libgmut.so", MemfdFlags::CLOEXEC)?);
        image.write_all(IMAGE)?;
        let path = format!("/proc/self/fd/{}", image.into_raw_fd());

        let source =
            |&(name, text): &(&CStr, &str)| SourceFile { name: name.as_ptr(), data: text.as_ptr(), len: text.len() };
        let files: Vec<_> = grammar.files.iter().map(source).collect();
        let options = LoadOptions {
            start: grammar.start.map_or(ptr::null(), CStr::as_ptr),
            prefix: grammar.prefix,
            parser: ptr::null(),
            language: ptr::null(),
            rules: ptr::null(),
        };

        // SAFETY: the image was built from this workspace, so its functions have these types, and it is never
        // unloaded. `files` and `options` point to static data.
        unsafe {
            let library = std::mem::ManuallyDrop::new(libloading::Library::new(&path)?);
            library.get::<unsafe extern "C" fn(ByteMutate)>("gmut_libfuzzer_set_mutate")?(byte_mutate);
            if !library.get::<Embed>("gmut_libfuzzer_embed")?(files.as_ptr(), files.len(), &options) {
                return Err("libgmut refused the embedded grammar".into());
            }
            let (mutate, crossover) =
                (library.get("LLVMFuzzerCustomMutator")?, library.get("LLVMFuzzerCustomCrossOver")?);
            Ok(Self { mutate: *mutate, crossover: *crossover })
        }
    }
}
