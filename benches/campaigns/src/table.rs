//! The results as Markdown.

use crate::entrant::Fuzzer;
use crate::store::{Run, Series};

/// A target's name and its series on one track.
pub type Contest = (&'static str, Vec<Series>);

const COLUMNS: &str = "Runs | Edges | Range | Over best rival | Over Nautilus | Time to Nautilus's edges | Executions/s | Artifacts | Build";

/// The fuzzers as they come, and then their variants.
pub fn render(title: &str, contests: &[Contest]) -> String {
    let (mut plain, mut variants) = (String::new(), String::new());
    for (target, all) in contests {
        for series in all {
            let (fuzzer, cells) = (series.entrant().fuzzer, cells(series, all).join(" | "));
            match &series.entrant().variant {
                None => plain += &format!("| {target} | {} | {cells} |\n", fuzzer.title()),
                Some(name) => {
                    let gain = gain(series, default_of(fuzzer, all));
                    variants += &format!("| {target} | {} | {name} | {gain} | {cells} |\n", fuzzer.title());
                }
            }
        }
    }
    let figures = "--:|".repeat(COLUMNS.split('|').count());
    let sections = [
        (format!("## {title}\n\n| Target | Fuzzer | {COLUMNS} |\n|---|---|{figures}"), plain),
        (
            format!(
                "## {title}: variants\n\n| Target | Fuzzer | Variant | Over default | {COLUMNS} |\n|---|---|---|--:|{figures}"
            ),
            variants,
        ),
    ];
    sections.iter().filter(|(_, rows)| !rows.is_empty()).map(|(head, rows)| format!("{head}\n{rows}\n")).collect()
}

fn default_of(fuzzer: Fuzzer, all: &[Series]) -> Option<&Series> {
    all.iter().find(|series| series.entrant().fuzzer == fuzzer && series.entrant().variant.is_none())
}

fn cells(series: &Series, all: &[Series]) -> Vec<String> {
    let runs = &series.0;
    let edges = || runs.iter().map(|run| run.curve.edges());
    let rivals = all.iter().filter(|other| !other.entrant().fuzzer.is_gmut() && other.entrant().variant.is_none());
    let is_gmut = series.entrant().fuzzer.is_gmut();
    let best = rivals.max_by(|a, b| a.edges().total_cmp(&b.edges())).filter(|_| is_gmut);
    let nautilus = default_of(Fuzzer::Nautilus, all).filter(|_| is_gmut);
    let time = nautilus.map(|nautilus| match series.median(|run| run.curve.time_to_reach(nautilus.edges())) {
        f64::INFINITY => "not reached".to_owned(),
        seconds => format!("{seconds:.1} s"),
    });
    let panicked = if runs.iter().any(|run| run.panics > 0) { ", panicked" } else { "" };
    vec![
        runs.len().to_string(),
        thousands(series.edges()),
        format!("{}–{}", thousands(edges().fold(f64::INFINITY, f64::min)), thousands(edges().fold(0.0, f64::max))),
        gain(series, best),
        gain(series, nautilus),
        time.unwrap_or_default(),
        thousands(series.median(|run| run.executions_per_second)),
        runs.iter().map(|run: &Run| run.artifacts.len()).sum::<usize>().to_string(),
        runs[0].library.map(|library| format!("{library}{panicked}")).unwrap_or_default(),
    ]
}

fn gain(series: &Series, other: Option<&Series>) -> String {
    other.map(|other| format!("{:+.1}%", 100.0 * (series.edges() / other.edges() - 1.0))).unwrap_or_default()
}

pub fn thousands(number: f64) -> String {
    match number.round() as u64 {
        small @ ..1000 => small.to_string(),
        large => format!("{},{:03}", thousands((large / 1000) as f64), large % 1000),
    }
}
