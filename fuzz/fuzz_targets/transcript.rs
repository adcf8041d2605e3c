//! Feeds arbitrary input to the `transcript` invariants.

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| skilllog_fuzz::transcript(input));
