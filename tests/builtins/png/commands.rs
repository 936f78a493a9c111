//! `gmut fix` and `gmut reduce`.

use std::fs;
use std::path::Path;
use std::process::{Command, Output};

use gmut::Reducer;
use tempfile::TempDir;

use super::{files, grammar, reading};

fn gmut(folder: &Path, args: &str) -> Output {
    Command::new(env!("CARGO_BIN_EXE_gmut")).args(args.split(' ')).current_dir(folder).output().unwrap()
}

/// Where each chunk's length and CRC are.
fn fields(file: &[u8]) -> Vec<[usize; 2]> {
    let places = reading::chunks(file).unwrap().into_iter().scan(files::SIGNATURE.len(), |at, chunk| {
        let start = std::mem::replace(at, *at + 12 + chunk.data.len());
        Some([start, *at - 4])
    });
    places.collect()
}

#[test]
fn fix_restores_any_one_length_along_with_all_crcs() {
    let (folder, mut originals) = (TempDir::new().unwrap(), Vec::new());
    fs::create_dir(folder.path().join("in")).unwrap();
    for file in [files::annotated(), files::animated(), files::split(&files::colour_types()[3], 40)] {
        for [length, _] in fields(&file) {
            let old = u32::from_be_bytes(*file[length..].first_chunk().unwrap());
            for wrong in [0, old.wrapping_sub(1), old + 1, old + 9, u32::MAX] {
                let mut broken = file.clone();
                broken[length..][..4].copy_from_slice(&wrong.to_be_bytes());
                fields(&file).iter().for_each(|[_, crc]| broken[*crc] ^= 0x55);
                fs::write(folder.path().join(format!("in/{}", originals.len())), broken).unwrap();
                originals.push(file.clone());
            }
        }
    }
    let ran = gmut(folder.path(), "fix -g png in -o out");
    assert!(ran.status.success(), "{}", ran.stderr.escape_ascii());
    for (number, original) in originals.iter().enumerate() {
        let fixed = fs::read(folder.path().join(format!("out/{number}"))).unwrap();
        assert_eq!(fixed.escape_ascii().to_string(), original.escape_ascii().to_string(), "{number}");
    }
}

#[test]
fn parse_names_the_wrong_fields_and_fix_prints_the_file() {
    let (folder, file) = (TempDir::new().unwrap(), files::colour_types().remove(0));
    let (mut broken, places) = (file.clone(), fields(&file));
    broken[places[0][1]] ^= 1;
    broken[places[1][0] + 3] ^= 2;
    fs::write(folder.path().join("a.png"), broken).unwrap();
    let parsed = gmut(folder.path(), "parse -g png a.png");
    let report = String::from_utf8([parsed.stdout, parsed.stderr].concat()).unwrap();
    assert!(
        parsed.status.code() == Some(1) && report.ends_with("a.png: breaks header.crc\na.png: breaks idat.length\n"),
        "{report}"
    );
    assert_eq!(gmut(folder.path(), "fix -g png a.png").stdout, file);
}

#[test]
fn reduce_keeps_fields_right_though_the_target_ignores_them() {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("a.png"), files::annotated()).unwrap();
    let ran = gmut(folder.path(), "reduce -g png a.png --status 0 -o out -- grep -q needle");
    assert!(ran.status.success(), "{}", ran.stderr.escape_ascii());
    let small = fs::read(fs::read_dir(folder.path().join("out")).unwrap().next().unwrap().unwrap().path()).unwrap();
    let chunks = reading::chunks(&small).unwrap();
    assert!(chunks.len() == 4 && chunks[1].data.ends_with(b"needle") && chunks[1].data.len() <= 8);
    assert!(reading::streams(&small).is_some());
}

#[test]
fn every_candidate_of_a_reduction_is_sound() {
    let (mut reducer, file) = (Reducer::new(&grammar()), files::animated());
    reducer.start(&file);
    let frames = |file: &[u8]| reading::chunks(file).unwrap().iter().filter(|chunk| chunk.name == *b"fdAT").count();
    while let Some(candidate) = reducer.next_candidate() {
        assert!(reading::is_numbered(candidate), "{}", candidate.escape_ascii());
        if reading::decodes(candidate) && frames(candidate) > 0 {
            reducer.accept();
        }
    }
    assert_eq!(frames(reducer.best()), 1);
}
