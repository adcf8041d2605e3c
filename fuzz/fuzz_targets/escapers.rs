//! Feeds arbitrary input to the `escapers` invariants.

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| skilllog_fuzz::escapers(input));
