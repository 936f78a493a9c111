use std::collections::HashMap;

/// Counts words.
#[derive(Debug, Default)]
pub struct Words<'a> {
    counts: HashMap<&'a str, f64>, /* by text */
}

impl<'a> Words<'a> {
    pub fn add(&mut self, text: &'a str) -> Option<usize> {
        for word in text.split(' ').filter(|word| !word.is_empty()) {
            *self.counts.entry(word).or_insert(0.5) += 1.0;
        }
        match self.counts.len() {
            0 => None,
            len @ 1..=9 => Some(len * 2),
            _ => panic!("too many: {}\n", r#"words"#),
        }
    }
}
