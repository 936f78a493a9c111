//! The judges are the `png` crate, with checksums on, and a reading of chunks and streams that shares no code with gmut.

mod commands;
mod files;
mod reading;

use std::collections::BTreeSet;

use gmut::{Coverage, Grammar, Mutator, MutatorOptions, Outcome, Parser};

use self::files::Chunk;

fn grammar() -> Grammar {
    Grammar::load("png").unwrap()
}

/// What each region of a file that parses whole holds.
#[track_caller]
fn regions(parser: &mut Parser, file: &[u8]) -> Vec<Vec<u8>> {
    let tree = parser.parse(file);
    assert_eq!(tree.outcome(), Outcome::Whole, "at {:?} of {}", tree.error_offset(), file.escape_ascii());
    assert_eq!(tree.broken_rules().unwrap(), [""; 0], "{}", file.escape_ascii());
    tree.nodes().filter_map(|node| Some(node.decoded()?.text().to_vec())).collect()
}

#[test]
fn real_files_parse_whole_and_into_their_own_chunks() {
    let mut parser = Parser::new(&grammar());
    for file in files::every_format().into_iter().chain([files::annotated(), files::animated()]) {
        assert_eq!(regions(&mut parser, &file), reading::streams(&file).unwrap());
        let tree = parser.parse(&file);
        let count = |name| tree.nodes().filter(|node| node.name().is_some_and(|own| own.ends_with(name))).count();
        assert_eq!(
            (count(".crc"), count("misshapen"), count("unknown")),
            (reading::chunks(&file).unwrap().len(), 0, 0)
        );
    }
}

#[test]
fn a_stream_may_be_split_over_several_chunks() {
    let mut parser = Parser::new(&grammar());
    for file in files::colour_types() {
        for part_len in [1, 7, 40] {
            let split = files::split(&file, part_len);
            assert!(split.len() > file.len() && reading::decodes(&split));
            assert_eq!(regions(&mut parser, &split), reading::streams(&file).unwrap());
        }
    }
}

#[test]
fn a_zlib_bomb_stays_opaque() {
    let (grammar, bomb) = (grammar(), files::zeros(32 << 20));
    let mut chunks = reading::chunks(&files::colour_types()[0]).unwrap();
    chunks[1] = Chunk { name: *b"IDAT", data: bomb.clone() };
    let file = files::join(&chunks);

    let tree = Parser::new(&grammar).parse(&file);
    assert_eq!((tree.outcome(), tree.error_offset()), (Outcome::Partial, Some(33)));
    assert!(tree.nodes().all(|node| node.decoded().is_none()));
    assert!(tree.nodes().any(|node| node.name() == Some("ihdr")));
    let mut mutator = Mutator::new(&grammar, MutatorOptions::default());
    for _ in 0..100 {
        assert!(mutator.mutate(&file, 1 << 20).len() < 3 * bomb.len());
        assert!(mutator.last_operators().all(|operator| operator != "decoded"));
    }
}

/// Checks the fields and streams of all `outputs`, and gives the percentage that decodes.
fn measure(kind: &str, outputs: &[Vec<u8>]) -> f64 {
    let (grammar, mut lens) = (grammar(), Vec::from_iter(outputs.iter().map(Vec::len)));
    let (mut parser, mut coverage) = (Parser::new(&grammar), Coverage::new(&grammar).unwrap());
    for file in outputs {
        assert!(reading::streams(file).is_some() && reading::is_numbered(file), "{}", file.escape_ascii());
    }
    for file in outputs.iter().step_by(outputs.len() / 1000) {
        assert_eq!(Some(regions(&mut parser, file)), reading::streams(file));
        coverage.add(file);
    }
    let decoding = 100.0 * outputs.iter().filter(|file| reading::decodes(file)).count() as f64 / outputs.len() as f64;
    lens.sort_unstable();
    println!(
        "png    {kind:9}  decode {decoding:.1}% of {}  median {} B  alternatives {}% of {}",
        outputs.len(),
        lens[lens.len() / 2],
        100 * coverage.covered() / coverage.total(),
        coverage.total()
    );
    decoding
}

#[test]
fn generated_files_are_sound_and_most_decode() {
    let mut mutator = Mutator::new(&grammar(), MutatorOptions::default());
    let outputs = BTreeSet::from_iter((0..1000).map(|_| mutator.generate(1000).unwrap().to_vec()));
    assert!(measure("generated", &Vec::from_iter(outputs)) >= 60.0);
}

#[test]
fn mutants_are_sound_and_most_decode() {
    const COUNT: usize = 10_000;
    let mut parents = files::colour_types();
    parents.extend([files::split(&parents[3], 20), files::annotated(), files::animated()]);
    let mut mutator = Mutator::new(&grammar(), MutatorOptions { invalid_percent: 0, ..MutatorOptions::default() });
    parents.iter().for_each(|parent| mutator.learn(parent));
    let mut seen = BTreeSet::new();
    let all = parents.iter().cycle().take(10 * COUNT).map(|parent| (parent, mutator.mutate(parent, 4096).to_vec()));
    let pairs = Vec::from_iter(all.filter(|(_, mutant)| seen.insert(mutant.clone())).take(COUNT));
    assert_eq!(pairs.len(), COUNT);
    assert!(measure("mutants", &Vec::from_iter(seen)) >= 50.0);

    for name in [b"IHDR", b"PLTE", b"IDAT"] {
        let part =
            |file| Vec::from_iter(reading::chunks(file).unwrap().into_iter().filter(|chunk| chunk.name == *name));
        let changed = Vec::from_iter(pairs.iter().filter(|(parent, mutant)| part(parent) != part(mutant)));
        let decoding = changed.iter().filter(|(_, mutant)| reading::decodes(mutant)).count();
        println!("png    {} changed in {} mutants, of which {decoding} decode", name.escape_ascii(), changed.len());
        assert!(decoding >= COUNT / 100);
    }
}

#[test]
fn long_chains_and_crossovers_stay_sound() {
    let (mut mutator, mut corpus) = (Mutator::new(&grammar(), MutatorOptions::default()), files::colour_types());
    corpus.push(files::animated());
    for round in 0..1000 {
        let mut file = corpus[round * 7 % corpus.len()].clone();
        for step in 0..5 {
            let donor = &corpus[(round + step) % corpus.len()];
            file = if step == 2 { mutator.crossover(&file, donor, 2000) } else { mutator.mutate(&file, 2000) }.to_vec();
            assert!(reading::streams(&file).is_some() && reading::is_numbered(&file), "{}", file.escape_ascii());
        }
        corpus.push(file);
    }
}
