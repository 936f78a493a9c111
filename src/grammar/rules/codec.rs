//! The ways in which formats write numbers, checksums and encoded regions.

use std::io::Write;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use crc::{Algorithm, Crc};

/// The most bytes that a region may decode to. One that holds more stays opaque.
pub const MAX_DECODED_LEN: usize = 1 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Number {
    Binary {
        len: usize,
        is_big_endian: bool,
    },
    /// LEB128.
    Varint,
    /// Digits, with leading zeros up to `width`.
    Text {
        radix: u32,
        width: usize,
    },
}

impl Number {
    /// `u8`, `u16be`, `u24le` and so on up to 64 bits, `varint`, `octal`, `decimal` or `hex`.
    pub fn named(name: &str) -> Option<Self> {
        let text = |radix| Some(Self::Text { radix, width: 0 });
        let (bits, is_big_endian) = match name {
            "varint" => return Some(Self::Varint),
            "octal" => return text(8),
            "decimal" => return text(10),
            "hex" => return text(16),
            "u8" => ("u8", true),
            _ => name
                .strip_suffix("be")
                .map(|bits| (bits, true))
                .or(name.strip_suffix("le").map(|bits| (bits, false)))?,
        };
        let bits: usize = bits.strip_prefix('u')?.parse().ok()?;
        (bits.is_multiple_of(8) && (8..=64).contains(&bits)).then_some(Self::Binary { len: bits / 8, is_big_endian })
    }

    /// Its length, if that does not depend on the value.
    pub fn fixed_len(self) -> Option<usize> {
        match self {
            Self::Binary { len, .. } | Self::Text { width: len @ 1.., .. } => Some(len),
            _ => None,
        }
    }

    /// The low digits of `value` that its width can hold.
    pub fn wrap(self, value: u64) -> u64 {
        let radix = if let Self::Text { radix, .. } = self { radix.into() } else { 256_u64 };
        self.fixed_len().and_then(|len| radix.checked_pow(len as u32)).map_or(value, |bound| value % bound)
    }

    pub fn read(self, text: &[u8]) -> Option<u64> {
        let push = |radix: u64| move |value: u64, digit: u8| value.checked_mul(radix)?.checked_add(digit.into());
        let mut bytes = text.iter().copied();
        match self {
            _ if text.is_empty() => None,
            Self::Binary { is_big_endian: true, .. } => bytes.try_fold(0, push(256)),
            Self::Binary { .. } => bytes.rev().try_fold(0, push(256)),
            Self::Varint => bytes.rev().map(|byte| byte & 0x7F).try_fold(0, push(128)),
            Self::Text { radix, .. } => u64::from_str_radix(str::from_utf8(text).ok()?, radix).ok(),
        }
    }

    /// Appends `value`, unless it does not fit.
    pub fn write(self, value: u64, out: &mut Vec<u8>) -> Option<()> {
        let start = out.len();
        match self {
            Self::Binary { len, .. } if len < 8 && value >> (8 * len) != 0 => return None,
            Self::Binary { len, is_big_endian: true } => out.extend_from_slice(&value.to_be_bytes()[8 - len..]),
            Self::Binary { len, .. } => out.extend_from_slice(&value.to_le_bytes()[..len]),
            Self::Varint => drop(leb128::write::unsigned(out, value)),
            Self::Text { radix: 8, width } => write!(out, "{value:0width$o}").ok()?,
            Self::Text { radix: 16, width } => write!(out, "{value:0width$x}").ok()?,
            Self::Text { width, .. } => write!(out, "{value:0width$}").ok()?,
        }
        self.fixed_len().is_none_or(|len| out.len() - start == len).then_some(())
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Checksum {
    pub name: &'static str,
    pub of: fn(&[u8]) -> u64,
}

macro_rules! crc {
    ($name:literal, $word:ty, $algorithm:ident) => {
        Checksum {
            name: $name,
            of: |bytes| {
                const ALGORITHM: &Algorithm<$word> = &crc::$algorithm;
                static CRC: Crc<$word> = Crc::<$word>::new(ALGORITHM);
                CRC.checksum(bytes).into()
            },
        }
    };
}

impl Checksum {
    pub const ALL: &[Self] = &[
        Self { name: "crc32", of: |bytes| crc32fast::hash(bytes).into() },
        crc!("crc32c", u32, CRC_32_ISCSI),
        crc!("crc32_bzip2", u32, CRC_32_BZIP2),
        crc!("crc32_mpeg2", u32, CRC_32_MPEG_2),
        crc!("crc32_cksum", u32, CRC_32_CKSUM),
        crc!("crc8", u8, CRC_8_SMBUS),
        crc!("crc8_maxim", u8, CRC_8_MAXIM_DOW),
        crc!("crc16", u16, CRC_16_ARC),
        crc!("crc16_modbus", u16, CRC_16_MODBUS),
        crc!("crc16_ccitt", u16, CRC_16_IBM_3740),
        crc!("crc16_kermit", u16, CRC_16_KERMIT),
        crc!("crc16_xmodem", u16, CRC_16_XMODEM),
        crc!("crc16_x25", u16, CRC_16_IBM_SDLC),
        crc!("crc16_dnp", u16, CRC_16_DNP),
        crc!("crc16_usb", u16, CRC_16_USB),
        crc!("crc24", u32, CRC_24_OPENPGP),
        crc!("crc64", u64, CRC_64_ECMA_182),
        crc!("crc64_xz", u64, CRC_64_XZ),
        Self { name: "adler32", of: |bytes| adler2::adler32_slice(bytes).into() },
        Self { name: "internet", of: internet },
        Self { name: "sum", of: |bytes| bytes.iter().copied().map(u64::from).sum() },
        Self { name: "xor", of: |bytes| bytes.iter().fold(0, |all, byte| all ^ byte).into() },
    ];
}

/// RFC 1071.
fn internet(bytes: &[u8]) -> u64 {
    let words = bytes.chunks(2).map(|pair| u64::from(pair[0]) << 8 | u64::from(pair.get(1).copied().unwrap_or(0)));
    let mut sum: u64 = words.sum();
    while sum > 0xFFFF {
        sum = (sum >> 16) + (sum & 0xFFFF);
    }
    !sum & 0xFFFF
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    Zlib,
    Deflate,
    Base64,
}

impl Encoding {
    pub const NAMES: [(&str, Self); 3] = [("zlib", Self::Zlib), ("deflate", Self::Deflate), ("base64", Self::Base64)];

    /// `None` if `text` is unsound, or holds more than [`MAX_DECODED_LEN`] bytes.
    pub fn decode(self, text: &[u8]) -> Option<Vec<u8>> {
        match self {
            Self::Zlib => miniz_oxide::inflate::decompress_to_vec_zlib_with_limit(text, MAX_DECODED_LEN).ok(),
            Self::Deflate => miniz_oxide::inflate::decompress_to_vec_with_limit(text, MAX_DECODED_LEN).ok(),
            Self::Base64 => BASE64_STANDARD.decode(text).ok().filter(|bytes| bytes.len() <= MAX_DECODED_LEN),
        }
    }

    /// Compresses only if `is_dense`: setting up a compressor takes as long as a hundred mutations.
    pub fn encode(self, bytes: &[u8], is_dense: bool) -> Vec<u8> {
        match self {
            Self::Base64 => BASE64_STANDARD.encode(bytes).into_bytes(),
            Self::Zlib if is_dense => miniz_oxide::deflate::compress_to_vec_zlib(bytes, 1),
            Self::Deflate if is_dense => miniz_oxide::deflate::compress_to_vec(bytes, 1),
            Self::Zlib => [b"\x78\x01", &stored(bytes)[..], &adler2::adler32_slice(bytes).to_be_bytes()].concat(),
            Self::Deflate => stored(bytes),
        }
    }
}

/// Deflate's blocks without compression.
fn stored(mut bytes: &[u8]) -> Vec<u8> {
    let mut out = Vec::new();
    loop {
        let len = u16::try_from(bytes.len()).unwrap_or(u16::MAX);
        let (block, rest) = bytes.split_at(len.into());
        out.push(rest.is_empty().into());
        out.extend([len, !len].into_iter().flat_map(u16::to_le_bytes));
        out.extend_from_slice(block);
        if rest.is_empty() {
            return out;
        }
        bytes = rest;
    }
}
