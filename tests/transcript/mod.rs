//! Reading transcripts: who is speaking, which skills ran, and what surrounds a turn.

mod damage;
pub mod generated;
mod relay;
mod runs;
mod turns;

use skilllog_core::transcript::{self, Transcript};

use crate::common::Session;

fn session() -> Session {
    Session::new("s", "/srv/shop")
}

fn parse(session: &Session) -> Transcript {
    transcript::parse(session.to_jsonl().as_bytes()).unwrap()
}
