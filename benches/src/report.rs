//! The Markdown table, printed a row at a time.

use crate::timing::Tally;

/// What a row compares.
#[derive(Clone, Copy)]
pub enum Unit {
    Outputs,
    Bytes,
    Time,
}

impl Unit {
    fn speed(self, tally: &Tally) -> f64 {
        match self {
            Self::Outputs | Self::Time => tally.outputs_per_second(),
            Self::Bytes => tally.bytes_per_second(),
        }
    }

    fn show(self, tally: &Tally) -> String {
        match self {
            Self::Outputs => format!("{:.1}k/s", self.speed(tally) / 1e3),
            Self::Bytes => format!("{:.1} MB/s", self.speed(tally) / 1e6),
            Self::Time => format!("{:.1} ms", tally.seconds * 1e3),
        }
    }
}

pub fn print_header() {
    print_cells(["Case", "gmut", "Fastest peer", "Ratio", "Mean size, gmut / peer", "Notes"]);
    print_cells(["---"; 6]);
}

/// The ratio is to the fastest of `peers`. The others follow `note`.
pub fn print_row(name: &str, unit: Unit, gmut: Tally, peers: &[(String, Tally)], note: Option<String>) {
    let mut peers = Vec::from_iter(peers);
    peers.sort_by(|a, b| unit.speed(&b.1).total_cmp(&unit.speed(&a.1)));
    let mut shown = peers.iter().map(|(name, tally)| format!("{name} {}", unit.show(tally)));
    let fastest = shown.next().unwrap_or_default();
    let notes = Vec::from_iter(note.into_iter().chain(shown)).join(", ");
    let len = gmut.mean_len();
    let (ratio, sizes) = match (peers.first(), unit) {
        (_, Unit::Time) => Default::default(),
        (None, _) => (String::new(), format!("{len:.0} B")),
        (Some((_, peer)), _) => {
            let mut sizes = format!("{len:.0} / {:.0} B", peer.mean_len());
            // Outputs per second compare fairly only between outputs of like size.
            if matches!(unit, Unit::Outputs) {
                sizes += &format!(" ({:+.0}%)", 100.0 * (len / peer.mean_len() - 1.0));
            }
            (format!("{:.1}x", unit.speed(&gmut) / unit.speed(peer)), sizes)
        }
    };
    print_cells([name, &unit.show(&gmut), &fastest, &ratio, &sizes, &notes]);
}

fn print_cells([case, gmut, peer, ratio, sizes, notes]: [&str; 6]) {
    println!("| {case:27} | {gmut:10} | {peer:29} | {ratio:6} | {sizes:22} | {notes} |");
}
