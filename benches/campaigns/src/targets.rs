//! The programs that are fuzzed. A target `NAME` has `dictionaries/NAME.dict` and one harness.

use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::seeds::Seeds;
use crate::sources;

pub const TARGETS: &[Target] = &[
    Target {
        name: "lua",
        code: Code::C(Sources {
            package: "lua-src",
            folder: "lua-5.4.9",
            except: &["ldblib.c", "linit.c", "liolib.c", "loadlib.c", "loslib.c"],
            flags: &[
                METERED,
                "-DLUA_USE_POSIX",
                "-Dluai_makeseed(L)=0",
                "-Dlua_writestring(s,n)=",
                "-Dlua_writeline()=",
            ],
        }),
        seeds: Seeds::Newline,
        stock: Grammar::BuiltIn("lua"),
        nautilus: Some(Grammar::Published("json/nautilus/lua.json")),
    },
    Target {
        name: "sqlite",
        code: Code::C(Sources {
            package: "libsqlite3-sys",
            folder: "sqlite3",
            except: &["wasm32-wasi-vfs.c"],
            flags: &[
                "-DSQLITE_OS_OTHER",
                "-DSQLITE_OMIT_LOAD_EXTENSION",
                "-DSQLITE_TEMP_STORE=3",
                "-DSQLITE_THREADSAFE=0",
                "-DSQLITE_ENABLE_MATH_FUNCTIONS",
                "-DSQLITE_PRINTF_PRECISION_LIMIT=1000",
            ],
        }),
        seeds: Seeds::Newline,
        stock: Grammar::BuiltIn("sqlite"),
        nautilus: Some(Grammar::Ours("grammars/sqlite.json")),
    },
    Target {
        name: "quickjs",
        code: Code::C(Sources {
            package: "rquickjs-sys",
            folder: "quickjs",
            except: &[
                "api-test.c",
                "ctest.c",
                "fuzz.c",
                "lre-test.c",
                "qjs-wasi-reactor.c",
                "qjs.c",
                "qjsc.c",
                "quickjs-libc.c",
                "run-test262.c",
                "unicode_gen.c",
            ],
            flags: &[METERED, "-D_GNU_SOURCE", "-DNDEBUG", "-funsigned-char"],
        }),
        seeds: Seeds::Newline,
        stock: Grammar::Package("tree-sitter-javascript"),
        nautilus: None,
    },
    Target {
        name: "pcre2",
        code: Code::C(Sources {
            package: "pcre2-sys",
            folder: "upstream/src",
            except: &["pcre2_jit_match.c", "pcre2_jit_misc.c", "pcre2_ucptables.c"],
            flags: &[
                METERED,
                "-I../include",
                "-DHAVE_CONFIG_H",
                "-DHAVE_MEMMOVE",
                "-DPCRE2_CODE_UNIT_WIDTH=8",
                "-DSUPPORT_UNICODE",
            ],
        }),
        seeds: Seeds::Newline,
        stock: Grammar::BuiltIn("regex"),
        nautilus: None,
    },
    Target { name: "toml", code: Code::Rust, seeds: Seeds::Newline, stock: Grammar::BuiltIn("toml"), nautilus: None },
    Target { name: "png", code: Code::Rust, seeds: Seeds::Images, stock: Grammar::BuiltIn("png"), nautilus: None },
    // Held out: nothing in gmut is tuned on this one.
    Target {
        name: "wat",
        code: Code::Rust,
        seeds: Seeds::Newline,
        stock: Grammar::Published("antlr/wat/WatParser.g4"),
        nautilus: None,
    },
];

/// Makes the target spend the fuel of `harnesses/sandbox.h`.
pub const METERED: &str = "-fsanitize-coverage=trace-pc";

pub struct Target {
    pub name: &'static str,
    pub code: Code,
    pub seeds: Seeds,
    /// What gmut gets out of the box.
    pub stock: Grammar,
    /// In Nautilus's dialect. It puts the target on the same-grammar track.
    pub nautilus: Option<Grammar>,
}

pub enum Code {
    /// With `harnesses/NAME.c`.
    C(Sources),
    /// The cargo-fuzz target `NAME` in `harnesses/rust`. Only libFuzzer runs it.
    Rust,
}

/// The C files in one folder of a crate that `Cargo.toml` names. They are compiled from within that folder.
pub struct Sources {
    pub package: &'static str,
    pub folder: &'static str,
    pub except: &'static [&'static str],
    pub flags: &'static [&'static str],
}

pub enum Grammar {
    BuiltIn(&'static str),
    /// The folder of a crate.
    Package(&'static str),
    /// Someone else's, under `GMUT_TEST_DATA`.
    Published(&'static str),
    /// Written for this benchmark.
    Ours(&'static str),
}

impl Grammar {
    /// As a fuzzer is told it.
    pub fn locate(&self) -> Result<PathBuf> {
        Ok(match self {
            Self::BuiltIn(name) => name.into(),
            Self::Package(name) => sources::package(name)?,
            Self::Ours(path) => sources::home().join(path),
            Self::Published(path) => {
                let data = env::var_os("GMUT_TEST_DATA").map(|data| Path::new(&data).join(path));
                data.filter(|file| file.is_file())
                    .with_context(|| format!("set GMUT_TEST_DATA to a folder with {path}"))?
            }
        })
    }
}

impl Target {
    pub fn dictionary(&self) -> PathBuf {
        sources::home().join(format!("dictionaries/{}.dict", self.name))
    }
}
