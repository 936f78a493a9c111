//! Crashes on a sentence that only the right files, rules, start rule and prefix can give.

#![no_main]

gmut_fuzz::mutator!("grammar/ShopParser.g4", start = "order", prefix = 2, rules = "grammar/shop.rules");

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    // A hash, so that libFuzzer's tracing of comparisons cannot give the sentence away.
    let hash = |text: &[u8]| text.iter().fold(0u64, |hash, &byte| hash.wrapping_mul(257).wrapping_add(byte.into()));
    if let [_, _, order @ ..] = data {
        assert!(hash(order) != hash(b"buy(((quinces)))"), "the planted bug");
    }
});
