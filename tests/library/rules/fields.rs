use gmut::{Fixer, Grammar, Mutator, MutatorOptions, Outcome, Parser, Reducer};

use super::{generated, load, mutants};

const RECORDS: &str = "file = %s\"RC\" count *record sum\nrecord = length kind data crc\ncount = OCTET\nlength = 2OCTET\n\
                       kind = %s\"a\" / %s\"b\"\ndata = *OCTET\ncrc = 4OCTET\nsum = 2OCTET\n";

fn records() -> Grammar {
    let rules = "file.sum := u16be(internet(file)); file.count := u8(count(file.record));
                 record.crc := u32le(crc32(record.length + record.data)); record.length := u16be(size(record.data) + 1);";
    load("g.abnf", RECORDS, rules)
}

/// The data of each record, if all fields are right.
fn read_records(file: &[u8]) -> Option<Vec<&[u8]>> {
    let (body, sum) = file.split_last_chunk::<2>()?;
    let words = body.chunks(2).map(|pair| u32::from(pair[0]) * 256 + u32::from(*pair.get(1).unwrap_or(&0)));
    let total = words.fold(0, |sum, word| (sum + word) % 0x10000 + (sum + word) / 0x10000);
    let (mut rest, mut all) = (body.get(3..)?, Vec::new());
    while let [high, low, _, after @ ..] = rest {
        let (data, after) = after.split_at_checked(usize::from(u16::from_be_bytes([*high, *low])).checked_sub(1)?)?;
        let step = |crc: u32, _| crc >> 1 ^ (0xEDB8_8320 * (crc & 1));
        let crc = [*high, *low].iter().chain(data).fold(!0, |crc, &byte| (0..8).fold(crc ^ u32::from(byte), step));
        rest = after.strip_prefix(&(!crc).to_le_bytes())?;
        all.push(data);
    }
    (rest.is_empty() && all.len() == usize::from(body[2]) && *sum == (!(total as u16)).to_be_bytes()).then_some(all)
}

#[test]
fn fields_are_right_in_all_that_is_generated_or_mutated() {
    let grammar = records();
    let all = generated(&grammar, 300, 300);
    let seed = all.iter().max_by_key(|file| file.len()).unwrap();
    for file in all.iter().chain(&mutants(&grammar, seed, 5000)) {
        let data = read_records(file).unwrap_or_else(|| panic!("{}", file.escape_ascii()));
        // The lengths steer the parse, where the grammar alone is ambiguous.
        let tree = Parser::new(&grammar).parse(file);
        assert!(tree.nodes().filter(|node| node.name() == Some("record.data")).map(|node| node.text()).eq(data));
        assert_eq!(tree.broken_rules().unwrap(), [""; 0]);
    }
}

#[test]
fn a_wrong_field_is_named_and_fixed() {
    let grammar = records();
    let file = generated(&grammar, 50, 100).into_iter().find(|file| file[2] == 2).unwrap();
    for (at, names) in [(file.len() - 1, &["file.sum"][..]), (file.len() - 3, &["file.sum", "record.crc"])] {
        let mut broken = file.clone();
        broken[at] ^= 1;
        assert_eq!(Parser::new(&grammar).parse(&broken).broken_rules().unwrap(), names);
        assert_eq!(Fixer::new(&grammar).fix(&broken).unwrap(), file);
    }
}

#[test]
fn part_of_the_invalid_share_is_one_wrong_field() {
    let grammar = records();
    let seed = generated(&grammar, 50, 100).into_iter().find(|file| file[2] == 2).unwrap();
    let mut mutator = Mutator::new(&grammar, MutatorOptions { invalid_percent: 100, ..MutatorOptions::default() });
    let mut count = 0;
    for _ in 0..1000 {
        let mutant = mutator.mutate(&seed, 500).to_vec();
        if mutator.last_operators().eq(["field"]) {
            assert!(mutant.len() == seed.len() && read_records(&mutant).is_none());
            count += 1;
        }
    }
    assert!(count > 300);
}

#[test]
fn only_the_fields_that_an_edit_touches_are_recomputed() {
    let grammar = load(
        "g.abnf",
        "all = \"<\" sum \":\" a \">\" b\nsum = 1*DIGIT\na = *ALPHA\nb = *ALPHA\n",
        "all.sum := decimal(size(all.a));",
    );
    let all = mutants(&grammar, b"<99:keep>other", 500).into_iter().step_by(5);
    let (kept, changed): (Vec<_>, Vec<_>) = all.partition(|text| text.starts_with(b"<99:"));
    assert!(kept.len() > 10 && kept.iter().all(|text| text.starts_with(b"<99:keep>")) && changed.len() > 10);
}

#[test]
fn offsets_varints_and_text_numbers_are_written_as_their_formats_say() {
    let source = "all = *at \";\" *item\nat = 1*DIGIT \",\"\nitem = hex \":\" size text\nhex = 4HEXDIG\nsize = *%x80-FF %x00-7F\ntext = *ALPHA\n";
    let rules = "item.size := varint(size(item.text)); item.hex := hex(crc16(item.text), 4);";
    let mut fixer = Fixer::new(&load("g.abnf", source, rules));
    let long = [b";0000:\x01".as_slice(), &[b'a'; 300]].concat();
    assert_eq!(fixer.fix(&long).unwrap()[6..8], [0xAC, 0x02]);
    assert_eq!(fixer.fix(b";0000:\x01A").unwrap(), b";30c0:\x01A");

    let source = "all = *(at \",\") \";\" *item\nat = 1*DIGIT\nitem = \"(\" *ALPHA \")\"\n";
    let mut fixer = Fixer::new(&load("g.abnf", source, "all.at := decimal(offset(all.item));"));
    assert_eq!(fixer.fix(b"0,0,0,;(ab)()(c)").unwrap(), b"9,13,15,;(ab)()(c)");
}

#[test]
fn a_field_within_another_rule_keeps_that_rules_own_fields_right() {
    let source = "all = head *item\nhead = total \"/\" width \";\"\nitem = place \"/\" width \",\"\n\
                  total = number\nplace = number\nnumber = \"0\" / %x31-39 *DIGIT\nwidth = DIGIT\n";
    let rules = "all.head.total := decimal(count(all.item)); head.width := decimal(size(head.total));
                 all.item.place := decimal(index(all.item) + 1); item.width := decimal(size(item.place));";
    let grammar = load("g.abnf", source, rules);
    let expected = |count: usize| {
        let entry = |number: usize, end| format!("{number}/{}{end}", number.to_string().len());
        entry(count, ';') + &String::from_iter((1..=count).map(|place| entry(place, ',')))
    };
    let blank = format!("0/0;{}", "0/0,".repeat(120));
    assert_eq!(Fixer::new(&grammar).fix(blank.as_bytes()).unwrap(), expected(120).as_bytes());
    for text in mutants(&grammar, expected(9).as_bytes(), 300) {
        assert_eq!(text, expected(text.iter().filter(|&&byte| byte == b',').count()).as_bytes());
    }
}

#[test]
fn a_weight_holds_for_a_part_that_a_field_names() {
    let source = "all = size \":\" (rare / \"b\")\nsize = DIGIT\nrare = \"<\" ALPHA \">\"\n";
    let grammar = load("g.abnf", source, "all.size := decimal(size(all.rare)); weight rare = 0.05;");
    let count = generated(&grammar, 1000, 10).iter().filter(|text| text.starts_with(b"3:<")).count();
    assert!((10..120).contains(&count), "{count}");
}

#[test]
fn copies_follow_their_originals_with_a_lexer_too() {
    let source =
        "grammar G; all : block* EOF ; block : 'begin' a=NAME block* 'end' b=NAME ; NAME : [a-z]+ ; S : ' ' -> skip ;";
    let grammar = load("G.g4", source, "block.b := block.a;");
    for text in mutants(&grammar, b"begin x begin y end y end x", 2000) {
        let (mut open, mut words) = (Vec::new(), text.split(|&byte| byte == b' ').filter(|word| !word.is_empty()));
        while let Some((keyword, name)) = words.next().zip(words.next()) {
            if keyword == b"begin" { open.push(name) } else { assert_eq!(open.pop(), Some(name)) }
        }
    }
}

const PACKED: &str = "all = 1*(size packed)\nsize = 2OCTET\npacked = *OCTET\ninner = length \"=\" word\nlength = 1*DIGIT\nword = *%x61-7A\n";
const PACKING: &str = "all.size := u16le(size(all.packed)); inner.length := decimal(size(inner.word));";

#[test]
fn regions_are_mutated_in_their_decoded_form() {
    let source = PACKED.replace("all = 1*(size packed)", "list = 1*all\nall = size packed");
    let grammar = load("g.abnf", &source, &format!("{PACKING} all.packed := zlib(inner);"));
    let (seed, mut words) = (generated(&grammar, 1, 200).remove(0), std::collections::BTreeSet::new());
    for file in mutants(&grammar, &seed, 2000) {
        let mut rest = file.as_slice();
        while let Some((size, after)) = rest.split_first_chunk() {
            let (packed, after) = after.split_at(u16::from_le_bytes(*size).into());
            let inner = std::io::read_to_string(flate2::read::ZlibDecoder::new(packed)).unwrap();
            let (length, word) = inner.split_once('=').unwrap();
            assert_eq!(length.parse(), Ok(word.len()));
            words.insert(word.to_owned());
            rest = after;
        }
    }
    assert!(words.len() > 300);
}

#[test]
fn base64_regions_show_their_trees_and_unsound_ones_are_opaque() {
    let source =
        "all = \"<\" packed \">\"\npacked = *(ALPHA / DIGIT / \"+\" / \"/\" / \"=\")\ninner = \"[\" *inner \"]\"\n";
    let mut parser = Parser::new(&load("g.abnf", source, "all.packed := base64(inner);"));
    let tree = parser.parse(b"<W1tdXQ==>");
    assert_eq!(tree.nodes().find_map(|node| node.decoded()).unwrap().text(), b"[[]]");
    assert_eq!(parser.parse(b"<W1td>").outcome(), Outcome::Partial);
}

#[test]
fn reduction_keeps_fields_right() {
    let grammar = records();
    let seed = generated(&grammar, 100, 400).into_iter().max_by_key(|file| file[2]).unwrap();
    let mut reducer = Reducer::new(&grammar);
    reducer.start(&seed);
    while let Some(candidate) = reducer.next_candidate() {
        if read_records(candidate).is_some_and(|all| !all.is_empty()) {
            reducer.accept();
        }
    }
    assert_eq!(read_records(reducer.best()).unwrap(), [b""]);
}
