//! Answers that mathematics gives.

use gmut::{BigUint, Bundle, Counter, Error, Grammar, LoadOptions, MAX_COUNTED_LEN};

use super::{SENTENCES, counts, texts};
use crate::support::{grammar, is_json};

fn abnf(source: &str) -> Grammar {
    grammar("g.abnf", source)
}

fn catalan(n: usize) -> BigUint {
    (0..n).fold(BigUint::ONE, |last, k| last * (4 * k + 2) / (k + 2))
}

#[test]
fn the_small_english_grammar_has_18_sentences() {
    let grammar = grammar("g.json", SENTENCES);
    assert_eq!(counts(&grammar, 18)[8..], [0, 2, 1, 4, 2, 4, 2, 2, 1, 0, 0]);
    let texts = texts(&grammar, 100);
    assert_eq!(texts.len(), 18);
    assert_eq!(texts[..5], ["adogwalks", "adogjumps", "adogstands", "ahorsewalks", "ahorsejumps"]);
}

#[test]
fn binary_strings_of_200_digits_are_their_own_indices() {
    let grammars = [
        grammar("g.json", r#"{"<start>": [["0", "<start>"], ["1", "<start>"], []]}"#),
        grammar("g.json", r#"{"<start>": ["<start><bit>", "<bit>"], "<bit>": ["0", "1"]}"#),
        abnf("bits = 1*BIT"),
        grammar("G.g4", "grammar G; s: BITS EOF; BITS: [01]+;"),
    ];
    for grammar in grammars {
        let mut counter = Counter::new(&grammar, 200).unwrap();
        // On both sides of a machine word.
        for len in [1, 31, 32, 63, 64, 65, 128, 200] {
            let count = BigUint::ONE << len;
            assert_eq!(counter.count(len..=len).unwrap(), count);
            for index in [BigUint::ZERO, &count / 3_u8, &count * 5_u8 / 7_u8, &count - 1_u8] {
                let text = format!("{index:0len$b}").into_bytes();
                assert_eq!(counter.get(len..=len, &index).unwrap(), text);
                assert_eq!(counter.index(len..=len, &text).unwrap(), Some(index));
            }
            assert!(counter.get(len..=len, &count).is_err());
        }
    }
}

#[test]
fn brackets_and_sums_give_the_catalan_numbers() {
    let brackets = Counter::new(&abnf(r#"s = "" / "(" s ")" s"#), 301).unwrap();
    // Precedence picks the tree that a parser builds, and takes no derivation away.
    let sums = [abnf(r#"e = e "+" e / "1""#), grammar("G.g4", "grammar G; e: e '+' e | '1';")];
    let sums = sums.map(|grammar| Counter::new(&grammar, 301).unwrap());
    for n in 0..=150 {
        let (even, odd) = (2 * n..=2 * n, 2 * n + 1..=2 * n + 1);
        assert_eq!(brackets.count(even.clone()).unwrap(), catalan(n));
        assert_eq!(brackets.count(odd.clone()).unwrap(), BigUint::ZERO);
        for sums in &sums {
            assert_eq!(sums.count(odd.clone()).unwrap(), catalan(n));
            assert_eq!(sums.count(even.clone()).unwrap(), BigUint::ZERO);
        }
    }
}

#[test]
fn classes_count_every_member_by_its_bytes() {
    assert_eq!(counts(&abnf("c = %x0-10FFFF"), 5), [0, 128, 1920, 61_440, 1_048_576, 0]);
    assert_eq!(counts(&abnf("b = *OCTET"), 3), [1, 256, 1 << 16, 1 << 24]);
    assert_eq!(texts(&abnf(r#"w = "a-b""#), 3), ["A-B", "A-b", "a-B", "a-b"]);
}

#[test]
fn equal_alternatives_count_where_they_are_written() {
    assert_eq!(texts(&grammar("g.json", r#"{"<start>": ["a", "b", "a", "", ""]}"#), 1), ["", "", "a", "b", "a"]);
}

#[test]
fn no_rule_derives_itself_over_the_same_text() {
    assert_eq!(counts(&abnf(r#"a = a / "1""#), 1), [0, 1]);
    assert_eq!(counts(&abnf("a = b / \"1\"\nb = a / \"1\" / \"22\""), 2), [0, 2, 1]);
    assert_eq!(counts(&abnf(r#"a = a a / "1" / """#), 5), [1, 1, 1, 2, 5, 14]);
    assert_eq!(counts(&abnf(r#"a = *(*"1")"#), 5), [1, 1, 2, 4, 8, 16]);
    assert_eq!(counts(&abnf(r#"a = [["1"]]"#), 1), [2, 1]);
}

#[test]
fn repetitions_may_have_any_bounds() {
    assert_eq!(counts(&abnf("a = 2*3BIT"), 4), [0, 0, 4, 8, 0]);
    assert_eq!(counts(&abnf("a = 1*60000BIT / 50000DIGIT"), 3), [0, 2, 4, 8]);
}

#[test]
fn a_prefix_is_any_bytes() {
    let options = LoadOptions { prefix: 2, ..Default::default() };
    let grammar = options.load_bundle(Bundle::new("G.g4", "grammar G; s: 'a'*; S: ' ' -> skip;")).unwrap();
    assert_eq!(counts(&grammar, 5), [0, 0, 1 << 16, 1 << 16, 0, 1 << 16]);
    assert_eq!(counts(&grammar, 1), [0, 0]);
    assert_eq!(Counter::new(&grammar, 5).unwrap().get(5..=5, &BigUint::from(258_u16)).unwrap(), b"\x01\x02a a");
}

#[test]
fn rules_files_change_no_count() {
    for (name, source) in [
        ("g.abnf", "s = word / word number\nword = 1*ALPHA\nnumber = 1*DIGIT\n"),
        ("G.g4", "grammar G; s: word | word number; word: W; number: N; W: [a-z]+; N: [0-9]+; S: ' ' -> skip;"),
    ] {
        let rules = r#"ban number; weight s.word = 9; words word = "x";"#;
        let ruled = LoadOptions::default().load_bundle(Bundle::new(name, source).with_file("1.rules", rules)).unwrap();
        assert_eq!(counts(&ruled, 5), counts(&grammar(name, source), 5));
        assert!(
            Counter::new(&ruled, 3).unwrap().enumerate(3..=3, &BigUint::ZERO).unwrap().any(|text| text.ends_with(b"7"))
        );
    }
}

#[test]
fn json_counts_agree_with_serde_json_on_every_short_text() {
    // Three bytes of JSON are all ASCII, and hold no control character but white space.
    let alphabet: Vec<u8> = (b' '..=0x7F).chain(*b"\t\n\r").collect();
    let (mut all, mut valid) = (vec![Vec::new()], vec![0]);
    for _ in 0..3 {
        all = all.iter().flat_map(|text| alphabet.iter().map(|&byte| [text.as_slice(), &[byte]].concat())).collect();
        valid.push(all.iter().filter(|text| is_json(text)).count() as u64);
    }
    assert_eq!(counts(&Grammar::load("json").unwrap(), 3), valid);
}

#[test]
fn the_longest_texts_need_no_deep_stack() {
    let mut counter = Counter::new(&abnf("a = a \"1\" / \"2\" b\nb = \"3\" b / \"4\""), MAX_COUNTED_LEN).unwrap();
    let (lens, index) = (MAX_COUNTED_LEN..=MAX_COUNTED_LEN, BigUint::from(4321_u16));
    let text = counter.get(lens.clone(), &index).unwrap().to_vec();
    assert_eq!(counter.index(lens, &text).unwrap(), Some(index));
}

#[test]
fn what_is_beyond_the_limits_is_refused() {
    let refusal = |grammar: &Grammar, max_len| match Counter::new(grammar, max_len) {
        Err(Error::Limit(message)) => message,
        _ => panic!("{grammar:?} was not refused"),
    };
    let json = Grammar::load("json").unwrap();
    assert!(refusal(&json, MAX_COUNTED_LEN + 1).contains("limit of 10000 bytes"));
    assert!(refusal(&json, MAX_COUNTED_LEN).contains("can be counted up to 1"));
    assert!(refusal(&abnf(r#"a = *2000000["1"] "2""#), 5).contains("repetitions"));
}
