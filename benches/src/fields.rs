//! What computed fields cost: PNG files are mutated outside their compressed data, with and without them.

use std::io::Write;
use std::path::Path;

use anyhow::Result;
use png::{ColorType, Encoder, PixelDimensions, ScaledFloat, Unit as Length};
use tempfile::NamedTempFile;

use crate::corpus::{self, Entry};
use crate::plugin::{self, Pattern};
use crate::report::{Unit, print_row};

const RULES: &str = include_str!("../../grammars/png.rules");
const OUTSIDE: &str = "focus image-data, frame-data, ztxt.packed, itxt.packed, iccp.packed = 0;";

/// Of noise in RGB, this gives a little over 4 KB.
const SIDE: u32 = 37;

pub fn run(library: &Path, rows: Vec<(String, Pattern)>) -> Result<()> {
    if rows.is_empty() {
        return Ok(());
    }
    let mut state = 1;
    let (entries, _) = corpus::collect(4096, |lens| {
        image(&mut state).ok().filter(|file| lens.contains(&file.len())).map(|file| (file, ()))
    })?;
    let plain = String::from_iter(RULES.split_inclusive(';').filter(|statement| !statement.contains(":=")));
    for (row, pattern) in rows {
        let measure = |rules: &str| {
            let mut file = NamedTempFile::with_suffix(".rules")?;
            write!(file, "{rules}{OUTSIDE}")?;
            let setting = format!("none:{}", file.path().display());
            plugin::measure_with_rules(library, Path::new("png"), &setting, pattern, &entries)
        };
        let (with_fields, peer) = (measure(RULES)?, measure(&plain)?);
        let cost = format!("{:.2} times as long", peer.outputs_per_second() / with_fields.outputs_per_second());
        print_row(&row, Unit::Outputs, with_fields, &[("gmut, no fields".to_owned(), peer)], Some(cost));
    }
    Ok(())
}

/// Noise, with the ancillary chunks that most files have.
fn image(state: &mut u32) -> Result<Entry> {
    let mut file = Vec::new();
    let mut encoder = Encoder::new(&mut file, SIDE, SIDE);
    encoder.set_color(ColorType::Rgb);
    encoder.set_source_gamma(ScaledFloat::new(0.45));
    encoder.set_pixel_dims(Some(PixelDimensions { xppu: 2835, yppu: 2835, unit: Length::Meter }));
    encoder.add_text_chunk("Comment".into(), format!("Noise from {state}"))?;
    let mut noise = |_| {
        *state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        (*state >> 24) as u8
    };
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&Vec::from_iter((0..3 * SIDE * SIDE).map(&mut noise)))?;
    writer.finish()?;
    Ok(file)
}
