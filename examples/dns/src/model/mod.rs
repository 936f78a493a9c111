//! What a zone means, by RFC 1034, 4592 and 6672.

pub mod conditions;
pub mod lookup;
pub mod path;
