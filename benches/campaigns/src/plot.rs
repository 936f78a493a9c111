//! Coverage over time as SVG: a panel for each target, with each fuzzer's median and range.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;
use plotters::coord::Shift;
use plotters::prelude::*;

use crate::entrant::Fuzzer;
use crate::store::Series;
use crate::table::{Contest, thousands};

const PANEL: (u32, u32) = (310, 250);
const COLUMNS: usize = 3;
const LEGEND_HEIGHT: u32 = 34;
const LEGEND_STEP: usize = 156;
const FONT: &str = "sans-serif";
const STEPS: u32 = 120;

type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;

/// Okabe and Ito's colours, which stay apart for colour-blind readers.
fn colour(fuzzer: Fuzzer) -> RGBColor {
    match fuzzer {
        Fuzzer::GmutLibfuzzer => RGBColor(0, 114, 178),
        Fuzzer::GmutAfl => RGBColor(86, 180, 233),
        Fuzzer::Nautilus => RGBColor(213, 94, 0),
        Fuzzer::Libfuzzer => RGBColor(230, 159, 0),
        Fuzzer::Afl => RGBColor(204, 121, 167),
        Fuzzer::PlainLibfuzzer => RGBColor(0, 158, 115),
    }
}

/// Leaves variants out.
pub fn draw(path: &Path, contests: &[Contest], seconds: u64) -> Result<()> {
    let is_default = |series: &&Series| series.entrant().variant.is_none();
    let panels = contests.iter().map(|(target, all)| (*target, Vec::from_iter(all.iter().filter(is_default))));
    let panels = Vec::from_iter(panels.filter(|(_, all)| !all.is_empty()));
    if panels.is_empty() {
        return Ok(());
    }
    let rows = panels.len().div_ceil(COLUMNS);
    let size = (PANEL.0 * COLUMNS as u32, PANEL.1 * rows as u32 + LEGEND_HEIGHT);
    let page = SVGBackend::new(path, size).into_drawing_area();
    page.fill(&WHITE)?;
    let (legend, grid) = page.split_vertically(LEGEND_HEIGHT);
    let fuzzers = BTreeSet::from_iter(panels.iter().flat_map(|(_, all)| all).map(|series| series.entrant().fuzzer));
    for (x, fuzzer) in (20..).step_by(LEGEND_STEP).zip(fuzzers) {
        legend.draw(&PathElement::new([(x, 18), (x + 20, 18)], colour(fuzzer).stroke_width(3)))?;
        legend.draw(&Text::new(fuzzer.title(), (x + 26, 12), (FONT, 14)))?;
    }
    for (area, (target, all)) in grid.split_evenly((rows, panels.len().min(COLUMNS))).iter().zip(&panels) {
        draw_panel(area, target, all, seconds as f64)?;
    }
    Ok(page.present()?)
}

fn draw_panel(area: &Area, target: &str, all: &[&Series], seconds: f64) -> Result<()> {
    let most = all.iter().flat_map(|series| &series.0).map(|run| run.curve.edges()).fold(1.0, f64::max);
    let mut chart = ChartBuilder::on(area);
    chart.caption(target, (FONT, 19)).margin(10).x_label_area_size(36).y_label_area_size(62);
    let mut chart = chart.build_cartesian_2d(0.0..seconds, 0.0..1.05 * most)?;
    let mut mesh = chart.configure_mesh();
    mesh.max_light_lines(0).bold_line_style(BLACK.mix(0.08)).x_labels(7).y_labels(6).label_style((FONT, 14));
    mesh.x_desc("CPU seconds")
        .y_desc("edges")
        .x_label_formatter(&f64::to_string)
        .y_label_formatter(&|&y| thousands(y))
        .draw()?;

    let times = || (0..=STEPS).map(|step| seconds * f64::from(step) / f64::from(STEPS));
    for series in all.iter().rev() {
        let colour = colour(series.entrant().fuzzer);
        let bound = |time, pick: fn(f64, f64) -> f64| {
            (time, series.0.iter().map(|run| run.curve.edges_at(time)).reduce(pick).unwrap_or_default())
        };
        let range = times().map(|time| bound(time, f64::min)).chain(times().rev().map(|time| bound(time, f64::max)));
        chart.draw_series([Polygon::new(Vec::from_iter(range), colour.mix(0.18))])?;
        let median = times().map(|time| (time, series.median(|run| run.curve.edges_at(time))));
        chart.draw_series(LineSeries::new(median, colour.stroke_width(2)))?;
    }
    Ok(())
}
