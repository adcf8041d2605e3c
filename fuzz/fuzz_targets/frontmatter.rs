//! Feeds arbitrary input to the `frontmatter` invariants.

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| skilllog_fuzz::frontmatter(input));
