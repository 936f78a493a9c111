//! Real files, from the encoder of the `png` crate.

use std::io::{self, Read};

use flate2::Compression;
use png::text_metadata::ITXtChunk;
use png::{BitDepth, ColorType, Encoder, Info, PixelDimensions, ScaledFloat, SourceChromaticities, Unit};

use super::reading;

pub const SIGNATURE: &[u8] = b"\x89PNG\r\n\x1A\n";

const SIDE: u32 = 8;

const DEPTHS: [(ColorType, &[u8]); 5] = [
    (ColorType::Grayscale, &[1, 2, 4, 8, 16]),
    (ColorType::GrayscaleAlpha, &[8, 16]),
    (ColorType::Indexed, &[1, 2, 4, 8]),
    (ColorType::Rgb, &[8, 16]),
    (ColorType::Rgba, &[8, 16]),
];

#[derive(PartialEq)]
pub struct Chunk {
    pub name: [u8; 4],
    pub data: Vec<u8>,
}

pub fn join(chunks: &[Chunk]) -> Vec<u8> {
    let mut file = SIGNATURE.to_vec();
    for Chunk { name, data } in chunks {
        let body = [name, data.as_slice()].concat();
        file.extend([&(data.len() as u32).to_be_bytes(), body.as_slice(), &reading::crc(&body)].concat());
    }
    file
}

fn image(colour: ColorType, depth: u8, frames: u32, annotate: impl FnOnce(&mut Info)) -> Vec<u8> {
    let (mut file, mut info) = (Vec::new(), Info::with_size(SIDE, SIDE));
    (info.color_type, info.bit_depth) = (colour, BitDepth::from_u8(depth).unwrap());
    info.palette = (colour == ColorType::Indexed).then(|| Vec::from_iter(0..3 * 16).into());
    annotate(&mut info);
    let mut encoder = Encoder::with_info(&mut file, info).unwrap();
    if frames > 1 {
        encoder.set_animated(frames, 0).unwrap();
    }
    let mut writer = encoder.write_header().unwrap();
    for frame in 0..frames {
        let len = SIDE * SIDE * colour.samples() as u32 * u32::from(depth) / 8;
        writer.write_image_data(&Vec::from_iter((0..len).map(|at| (at * at / 7 + frame) as u8 % 16))).unwrap();
    }
    writer.finish().unwrap();
    file
}

pub fn colour_types() -> Vec<Vec<u8>> {
    DEPTHS.iter().map(|&(colour, _)| image(colour, 8, 1, |_| {})).collect()
}

pub fn every_format() -> Vec<Vec<u8>> {
    DEPTHS.iter().flat_map(|&(colour, all)| all.iter().map(move |&depth| image(colour, depth, 1, |_| {}))).collect()
}

pub fn animated() -> Vec<u8> {
    image(ColorType::Indexed, 4, 3, |_| {})
}

pub fn annotated() -> Vec<u8> {
    image(ColorType::Indexed, 8, 1, |info| {
        info.trns = Some(vec![0, 128, 255].into());
        info.source_gamma = Some(ScaledFloat::new(0.45));
        info.source_chromaticities = Some(SourceChromaticities::new((0.3, 0.3), (0.6, 0.3), (0.3, 0.6), (0.1, 0.1)));
        info.pixel_dims = Some(PixelDimensions { xppu: 2835, yppu: 2835, unit: Unit::Meter });
        info.icc_profile = Some(b"no real profile".into());
        info.exif_metadata = Some(b"MM\0*\0\0\0\x08\0\0\0\0\0\0".into());
        info.uncompressed_latin1_text.push(png::text_metadata::TEXtChunk::new("Title", "A needle in hay"));
        info.compressed_latin1_text.push(png::text_metadata::ZTXtChunk::new("Comment", "Caf\u{E9} au lait"));
        for is_compressed in [false, true] {
            let mut text = ITXtChunk::new("Author", "\u{4E2D}\u{6587}");
            text.compressed = is_compressed;
            info.utf8_text.push(text);
        }
    })
}

/// The same image, in IDAT chunks of `part_len` bytes.
pub fn split(file: &[u8], part_len: usize) -> Vec<u8> {
    let parts = |chunk: Chunk| match &chunk.name {
        b"IDAT" => chunk.data.chunks(part_len).map(|part| Chunk { data: part.to_vec(), ..chunk }).collect(),
        _ => vec![chunk],
    };
    join(&Vec::from_iter(reading::chunks(file).unwrap().into_iter().flat_map(parts)))
}

/// A zlib stream of `len` zeros.
pub fn zeros(len: u64) -> Vec<u8> {
    let mut stream = Vec::new();
    flate2::read::ZlibEncoder::new(io::repeat(0).take(len), Compression::new(2)).read_to_end(&mut stream).unwrap();
    stream
}
