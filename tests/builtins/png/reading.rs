//! Reads PNG files without gmut.

use std::io::Cursor;

use flate2::{Decompress, FlushDecompress, Status};
use png::{Decoder, DecodingError, Limits, Transformations};

use super::files::{Chunk, SIGNATURE};

const MAX_BYTES: usize = 1 << 20;

pub fn crc(bytes: &[u8]) -> [u8; 4] {
    let step = |crc: u32, _| crc >> 1 ^ (0xEDB8_8320 * (crc & 1));
    (!bytes.iter().fold(!0, |crc, &byte| (0..8).fold(crc ^ u32::from(byte), step))).to_be_bytes()
}

/// `None` unless every length and CRC is right, and the file ends with IEND.
pub fn chunks(file: &[u8]) -> Option<Vec<Chunk>> {
    let (mut rest, mut all) = (file.strip_prefix(SIGNATURE)?, Vec::new());
    while let Some((len, after)) = rest.split_first_chunk() {
        let (body, after) = after.split_at_checked(4 + u32::from_be_bytes(*len) as usize)?;
        rest = after.strip_prefix(&crc(body))?;
        all.push(Chunk { name: *body.first_chunk()?, data: body[4..].to_vec() });
    }
    (rest.is_empty() && all.last()?.name == *b"IEND").then_some(all)
}

/// What each zlib stream holds. `None` unless all are sound, and so are the chunks.
pub fn streams(file: &[u8]) -> Option<Vec<Vec<u8>>> {
    let mut all = Vec::new();
    for run in chunks(file)?.chunk_by(|a, b| a.name == b.name && [b"IDAT", b"fdAT"].contains(&&a.name)) {
        let joined = |skipped: usize| run.iter().flat_map(|chunk| &chunk.data[skipped..]).copied().collect();
        let stream: Vec<u8> = match (&run[0].name, after_string(&run[0].data)) {
            (b"IDAT", _) => joined(0),
            (b"fdAT", _) => joined(4),
            (b"zTXt" | b"iCCP", rest) => rest?.strip_prefix(b"\0")?.to_vec(),
            (b"iTXt", Some([1, 0, rest @ ..])) => after_string(after_string(rest)?)?.to_vec(),
            _ => continue,
        };
        let (mut inflater, mut content) = (Decompress::new(true), Vec::with_capacity(MAX_BYTES));
        let status = inflater.decompress_vec(&stream, &mut content, FlushDecompress::Finish).ok()?;
        (status == Status::StreamEnd && inflater.total_in() == stream.len() as u64).then_some(())?;
        all.push(content);
    }
    Some(all)
}

fn after_string(data: &[u8]) -> Option<&[u8]> {
    data.splitn(2, |&byte| byte == 0).nth(1)
}

/// Whether the frames are as many as acTL says, and their chunks are numbered from 0.
pub fn is_numbered(file: &[u8]) -> bool {
    let chunks = chunks(file).unwrap();
    let numbers = |names: &[&[u8; 4]]| -> Vec<_> {
        let named = chunks.iter().filter(|chunk| names.contains(&&chunk.name));
        named.map(|chunk| u32::from_be_bytes(*chunk.data.first_chunk().unwrap()) as usize).collect()
    };
    numbers(&[b"acTL"]).iter().sum::<usize>() == numbers(&[b"fcTL"]).len()
        && numbers(&[b"fcTL", b"fdAT"]).into_iter().enumerate().all(|(place, number)| place == number)
}

/// Whether every frame decodes, with its palette applied, and all that follows is read.
pub fn decodes(file: &[u8]) -> bool {
    let decode = || {
        let mut decoder = Decoder::new_with_limits(Cursor::new(file), Limits { bytes: MAX_BYTES });
        decoder.ignore_checksums(false);
        decoder.set_transformations(Transformations::EXPAND);
        let mut reader = decoder.read_info()?;
        let size = reader.output_buffer_size().filter(|&size| size <= MAX_BYTES);
        let (mut pixels, info) = (vec![0; size.ok_or(DecodingError::LimitsExceeded)?], reader.info());
        let frames = info.animation_control.map_or(0, |animation| animation.num_frames);
        for _ in 0..frames + u32::from(info.frame_control.is_none()) {
            reader.next_frame(&mut pixels)?;
        }
        reader.finish()
    };
    decode().is_ok()
}
