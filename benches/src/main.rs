//! `make bench`: times the exported functions of libgmut.so beside LibAFL's Nautilus, tree-sitter and tree-splicer.

mod c_api;
mod corpus;
mod counting;
mod endurance;
mod fields;
mod growth;
mod nautilus;
mod plugin;
mod report;
mod rules;
mod splicer;
mod timing;

use std::env;
use std::hint::black_box;
use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Parser;

use c_api::Api;
use corpus::Entry;
use nautilus::Nautilus;
use plugin::Pattern;
use report::{Unit, print_row};
use timing::Tally;

const SIZES: [(&str, usize); 2] = [("200B", 200), ("4KB", 4096)];
const GENERATED_MAX_LEN: usize = 4096;

const PATTERNS: [(&str, Pattern); 4] = [
    ("libfuzzer", Pattern::LibFuzzer),
    ("crossover", Pattern::Crossover),
    ("cold", Pattern::Cold),
    ("afl", Pattern::Afl),
];

#[derive(Parser)]
struct Bench {
    /// The libgmut.so to measure
    #[arg(long)]
    library: PathBuf,
    /// Measure gmut alone on this grammar, in place of the usual ones
    #[arg(long)]
    grammar: Vec<PathBuf>,
    /// Run only the rows whose names hold all of these words
    filter: Vec<String>,
    /// In place of the table, time each interface on ever larger inputs of each --grammar
    #[arg(long, requires = "grammar")]
    growth: bool,
    /// In place of the table, make this many mutations over a growing corpus of GMUT_GRAMMAR
    #[arg(long, value_name = "MUTATIONS")]
    endurance: Option<usize>,
    #[arg(long, hide = true)]
    worker: bool,
}

/// A grammar, and the peers that can be measured on it.
#[derive(Default)]
struct Subject {
    name: String,
    grammar: PathBuf,
    nautilus: bool,
    tree_sitter_json: bool,
}

impl Subject {
    fn new(name: &str, grammar: impl Into<PathBuf>) -> Self {
        Self { name: name.to_owned(), grammar: grammar.into(), ..Self::default() }
    }
}

fn usual_subjects() -> Vec<Subject> {
    let json = Path::new(env!("CARGO_MANIFEST_DIR")).join("nautilus-json.json");
    let mut subjects = vec![
        Subject { nautilus: true, tree_sitter_json: true, ..Subject::new("json", json) },
        Subject::new("built-in", "json"),
    ];
    match env::var_os("GMUT_TEST_DATA").map(PathBuf::from) {
        Some(data) => {
            subjects.push(Subject { nautilus: true, ..Subject::new("lua", data.join("json/nautilus/lua.json")) });
        }
        None => eprintln!("GMUT_TEST_DATA is not set, so the rows for Lua are left out."),
    }
    subjects
}

fn main() -> Result<()> {
    let bench = Bench::parse();
    if bench.worker {
        return plugin::serve(&bench.library);
    }
    if let Some(mutations) = bench.endurance {
        return endurance::run(&bench.library, mutations);
    }
    if bench.growth {
        return growth::run(&bench.library, &Vec::from_iter(bench.grammar.iter().map(PathBuf::as_path)));
    }
    let named = |path: &PathBuf| Subject::new(&path.file_stem().unwrap_or_default().to_string_lossy(), path);
    let subjects = if bench.grammar.is_empty() { usual_subjects() } else { bench.grammar.iter().map(named).collect() };
    report::print_header();
    subjects.iter().try_for_each(|subject| bench.run(subject))?;
    if bench.grammar.is_empty() {
        rules::run(&bench)?;
        counting::run(&bench)?;
        splicer::run(&bench)?;
        SIZES.into_iter().try_for_each(|(label, size)| bench.compare_lexing(label, size))?;
        fields::run(&bench.library, bench.pattern_rows("fields", "4KB"))?;
    }
    Ok(())
}

impl Bench {
    /// The row's name, if the filter keeps it.
    fn row(&self, words: &[&str]) -> Option<String> {
        let kept = |wanted: &String| words.iter().any(|word| word.eq_ignore_ascii_case(wanted));
        self.filter.iter().all(kept).then(|| words.join(" "))
    }

    /// A row for each pattern of calls that the filter keeps.
    fn pattern_rows(&self, name: &str, label: &str) -> Vec<(String, Pattern)> {
        Vec::from_iter(PATTERNS.iter().filter_map(|&(case, how)| Some((self.row(&[name, label, case])?, how))))
    }

    fn run(&self, subject: &Subject) -> Result<()> {
        let Subject { name, grammar, .. } = subject;
        for (label, size) in SIZES {
            self.run_on_corpus(subject, label, size)?;
        }
        if let Some(row) = self.row(&[name, "generate"]) {
            let mut api = Api::new(&self.library, grammar)?;
            let gmut = timing::steady(|_, tally| tally.record(api.generate(GENERATED_MAX_LEN).len()));
            let peers = if subject.nautilus { nautilus::generate(grammar)? } else { Vec::new() };
            print_row(&row, Unit::Bytes, gmut, &peers, None);
        }
        if let Some(row) = self.row(&[name, "start-up"]) {
            print_row(&row, Unit::Time, plugin::measure(&self.library, grammar, Pattern::StartUp, &[])?, &[], None);
        }
        Ok(())
    }

    /// Mutates one corpus of JSON with a lexer-based grammar. The peer is gmut itself, with a scannerless one.
    fn compare_lexing(&self, label: &str, size: usize) -> Result<()> {
        let rows = self.pattern_rows("lexer", label);
        if rows.is_empty() {
            return Ok(());
        }
        let (with_lexer, scannerless) = (&Path::new(env!("CARGO_MANIFEST_DIR")).join("Json.g4"), Path::new("json"));
        let entries = Api::new(&self.library, scannerless)?.grow_corpus(size)?;
        let mut api = Api::new(&self.library, with_lexer)?;
        anyhow::ensure!(entries.iter().all(|entry| api.parses_whole(entry)), "the two JSON grammars disagree");
        for (row, pattern) in rows {
            let measure = |grammar| plugin::measure(&self.library, grammar, pattern, &entries);
            let (lexed, peer) = (measure(with_lexer)?, measure(scannerless)?);
            let cost = format!("{:.2} times as long", peer.outputs_per_second() / lexed.outputs_per_second());
            print_row(&row, Unit::Outputs, lexed, &[("gmut, scannerless".to_owned(), peer)], Some(cost));
        }
        Ok(())
    }

    fn run_on_corpus(&self, subject: &Subject, label: &str, size: usize) -> Result<()> {
        let row = |case| self.row(&[&subject.name, label, case]);
        let mut parses = vec![(row("parse"), subject.grammar.as_path())];
        if subject.tree_sitter_json {
            parses.push((row("parse-built-in"), Path::new("json")));
        }
        if parses.iter().all(|parse| parse.0.is_none()) && PATTERNS.iter().all(|pattern| row(pattern.0).is_none()) {
            return Ok(());
        }
        let (mut nautilus, entries) = if subject.nautilus {
            Nautilus::with_corpus(&subject.grammar, size).map(|(nautilus, entries)| (Some(nautilus), entries))?
        } else {
            (None, Api::new(&self.library, &subject.grammar)?.grow_corpus(size)?)
        };
        let mut peers = None;
        for (case, pattern) in PATTERNS {
            let Some(row) = row(case) else { continue };
            let gmut = plugin::measure(&self.library, &subject.grammar, pattern, &entries)?;
            let measure_peers = || nautilus.as_mut().map(Nautilus::mutate).unwrap_or_default();
            print_row(&row, Unit::Outputs, gmut, peers.get_or_insert_with(measure_peers), None);
        }
        for (row, grammar) in parses {
            let Some(row) = row else { continue };
            compare_parsing(&row, subject, &mut Api::new(&self.library, grammar)?, &entries)?;
        }
        Ok(())
    }
}

fn compare_parsing(row: &str, subject: &Subject, api: &mut Api, entries: &[Entry]) -> Result<()> {
    let mut peers = Vec::new();
    if subject.tree_sitter_json {
        let mut parser = tree_sitter::Parser::new();
        parser.set_language(&tree_sitter_json::LANGUAGE.into())?;
        let mut accepts = |entry: &[u8]| parser.parse(entry, None).is_some_and(|tree| !tree.root_node().has_error());
        // It refuses some JSON, such as 1e+5, and timing its error recovery would not be fair.
        anyhow::ensure!(entries.iter().all(|entry| accepts(entry)), "tree-sitter-json refuses an entry of {row}");
        peers.push(("tree-sitter-json".to_owned(), time_parsing(entries, accepts).0));
    }
    let (gmut, whole) = time_parsing(entries, |entry| api.parses_whole(entry));
    print_row(row, Unit::Bytes, gmut, &peers, Some(format!("{whole:.0}% parse whole")));
    Ok(())
}

/// Also gives the percentage of parses that accepted their entry.
fn time_parsing(entries: &[Entry], mut accepts: impl FnMut(&[u8]) -> bool) -> (Tally, f64) {
    let (mut accepted, mut parsed) = (0, 0);
    let tally = timing::steady(|round, tally| {
        let entry = corpus::pick(entries, round);
        accepted += u32::from(accepts(black_box(entry)));
        parsed += 1;
        tally.record(entry.len());
    });
    (tally, 100.0 * f64::from(accepted) / f64::from(parsed))
}
