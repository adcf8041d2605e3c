//! Feeds arbitrary input to the `section` invariants.

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| skilllog_fuzz::section(input));
