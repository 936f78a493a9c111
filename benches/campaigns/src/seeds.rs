//! What every fuzzer starts from.

use anyhow::Result;
use png::{BitDepth, ColorType, Encoder};

const SIDE: u32 = 8;

#[derive(Clone, Copy, PartialEq)]
pub enum Seeds {
    /// Next to nothing, since AFL++ needs a seed.
    Newline,
    /// A small image of each colour type.
    Images,
}

impl Seeds {
    pub fn files(self) -> Result<Vec<Vec<u8>>> {
        use ColorType::*;
        match self {
            Self::Newline => Ok(vec![b"\n".to_vec()]),
            Self::Images => [Grayscale, GrayscaleAlpha, Indexed, Rgb, Rgba].into_iter().map(image).collect(),
        }
    }
}

fn image(colour: ColorType) -> Result<Vec<u8>> {
    let mut file = Vec::new();
    let mut encoder = Encoder::new(&mut file, SIDE, SIDE);
    encoder.set_color(colour);
    encoder.set_depth(BitDepth::Eight);
    if colour == ColorType::Indexed {
        encoder.set_palette(Vec::from_iter(0..3 * 16));
    }
    let mut writer = encoder.write_header()?;
    let samples = (0..16).cycle().take((SIDE * SIDE) as usize * colour.samples());
    writer.write_image_data(&Vec::from_iter(samples))?;
    writer.finish()?;
    Ok(file)
}
