//! Integration tests: each module drives the built binaries in a scratch home.
