//! Decodes every frame of an image, raw and with each transformation. CRCs and Adler-32 sums are checked.

#![no_main]

use std::io::Cursor;

use png::{Decoder, DecodingError, Limits, Transformations};

const MAX_BYTES: usize = 1 << 20;
const MAX_FRAMES: usize = 16;

fn decode(file: &[u8], transformations: Transformations) -> Result<(), DecodingError> {
    let mut decoder = Decoder::new_with_limits(Cursor::new(file), Limits { bytes: MAX_BYTES });
    decoder.ignore_checksums(false);
    decoder.set_transformations(transformations);
    let mut reader = decoder.read_info()?;
    let mut pixels =
        vec![0; reader.output_buffer_size().filter(|&size| size <= MAX_BYTES).ok_or(DecodingError::LimitsExceeded)?];
    let frames = reader.info().animation_control.map_or(1, |animation| animation.num_frames as usize);
    for _ in 0..frames.min(MAX_FRAMES) {
        reader.next_frame(&mut pixels)?;
    }
    reader.finish()?;
    for text in &reader.info().compressed_latin1_text {
        text.clone().decompress_text_with_limit(MAX_BYTES)?;
    }
    reader.info().utf8_text.iter().try_for_each(|text| text.clone().decompress_text_with_limit(MAX_BYTES))
}

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    for transformations in [Transformations::IDENTITY, Transformations::normalize_to_color8(), Transformations::ALPHA] {
        std::hint::black_box(decode(file, transformations)).ok();
    }
});
