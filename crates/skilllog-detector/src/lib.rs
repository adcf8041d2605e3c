//! Finds corrections and the skill run at fault.
