//! The process boundary: environment, clock and terminal.
