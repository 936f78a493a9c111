//! The shell lines that start a campaign on a C or C++ harness.

use std::path::Path;

use anyhow::ensure;

use super::{Setup, as_text};
use crate::install::{SHARED_LIBRARY, STATIC_LIBRARY, library};

pub fn libfuzzer(setup: &Setup, harness: &str) -> anyhow::Result<String> {
    let (library, settings) = (quote_path(&library(STATIC_LIBRARY)?)?, settings(setup)?);
    let (compiler, harness) = (compiler("clang", harness), quote(harness)?);
    Ok(format!(
        "# libFuzzer. Without -u, the linker leaves gmut out in silence.
{compiler} -g -O1 -fsanitize=fuzzer,address {harness} -Wl,-u,LLVMFuzzerCustomMutator {library} -o fuzzer
mkdir -p corpus
{settings} ./fuzzer corpus
"
    ))
}

pub fn afl(setup: &Setup, harness: &str) -> anyhow::Result<String> {
    let library = library(SHARED_LIBRARY)?;
    ensure!(
        !as_text(&library)?.contains([';', ':', ',']),
        "AFL++ cannot load {}, since it splits the path at `;`, `:` and `,`: install gmut elsewhere",
        library.display()
    );
    let (library, settings) = (quote_path(&library)?, settings(setup)?);
    let (compiler, harness) = (compiler("afl-clang-fast", harness), quote(harness)?);
    Ok(format!(
        r#"# AFL++. It needs a seed, which need not parse.
{compiler} -g -O1 -fsanitize=fuzzer {harness} -o afl-target
mkdir -p seeds && {{ [ "$(ls seeds)" ] || echo > seeds/blank; }}
export AFL_CUSTOM_MUTATOR_LIBRARY={library} {settings}
# AFL++'s own stages run beside gmut. For a queue of valid inputs only, add:
#   every version:  export AFL_CUSTOM_MUTATOR_ONLY=1 GMUT_INVALID=0
#   4.40c also:     export AFL_FRAMESHIFT_DISABLE=1
#   cargo-afl also: the option -c -
afl-fuzz -i seeds -o out -- ./afl-target
"#
    ))
}

fn settings(setup: &Setup) -> anyhow::Result<String> {
    let options = &setup.options;
    let rules = options.rules.iter().map(|path| as_text(path)).collect::<anyhow::Result<Vec<_>>>()?;
    let settings = [
        ("GRAMMAR", Some(as_text(setup.grammar)?.to_owned())),
        ("PARSER", options.parser.as_deref().map(as_text).transpose()?.map(str::to_owned)),
        ("RULES", (!rules.is_empty()).then(|| rules.join(":"))),
        ("START", options.start.clone()),
        ("PREFIX", (options.prefix > 0).then(|| options.prefix.to_string())),
    ];
    let given = settings.iter().filter_map(|(name, value)| Some((name, value.as_ref()?)));
    let words = given.map(|(name, value)| Ok(format!("GMUT_{name}={}", quote(value)?)));
    Ok(words.collect::<anyhow::Result<Vec<_>>>()?.join(" "))
}

fn compiler(for_c: &str, harness: &str) -> String {
    format!("{for_c}{}", if harness.ends_with(".c") { "" } else { "++" })
}

pub fn quote(word: &str) -> anyhow::Result<String> {
    Ok(shlex::try_quote(word)?.into_owned())
}

pub fn quote_path(path: &Path) -> anyhow::Result<String> {
    quote(as_text(path)?)
}
