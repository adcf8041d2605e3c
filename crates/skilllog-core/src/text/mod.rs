//! Makes people's words safe to store, show and quote, and compares them.
//!
//! The order matters: [`redact`] first, so that no secret is cut in half; then [`excerpt`]; and
//! last the escaper for the place where the text is going, so that no escape is cut in half.

mod excerpt;
pub mod inert;
mod language;
pub mod markdown;
mod redact;
pub mod terms;

pub use excerpt::{both_ends, excerpt, one_line, printable};
pub use language::is_japanese;
pub use redact::{REDACTED, redact};
pub(crate) use redact::{is_home_folder, replace_folder};
