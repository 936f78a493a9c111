//! Compiling, caching and loading parsers.
