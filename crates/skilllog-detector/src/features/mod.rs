//! Turns a typed turn into numbers, the same way for training and for detection.
//!
//! Only the ends of each text are read, so a turn costs the same however long it is. Windows are measured in bytes,
//! which is fair across scripts: a Chinese, Japanese or Korean character says about as much as three letters.

mod blame;
mod context;
mod keys;
mod shape;

use skilllog_core::transcript::{Turn, head};

pub use self::blame::{Suspect, in_reach, suspects};
use self::keys::Keys;
use crate::cues::{Agent, Classes, Lexicon, Person};
use crate::table::{combine, key_of};
use crate::tokens::{Token, tail, tokenize};

/// How much is read from the start of the person's words, and from the end, where a long paste has its complaint.
const WORDS_HEAD_BYTES: usize = 420;
const WORDS_TAIL_BYTES: usize = 200;
/// How much is read from the end of the agent's previous message, and from the start of its reply and its thinking.
const AGENT_BYTES: usize = 320;
/// A question mark further than this from the end of a message does not make it a question.
const QUESTION_BYTES: usize = 160;
/// A cue among this many first tokens sets the tone, and counts a second time.
const OPENING_TOKENS: usize = 7;
/// More distinct n-grams than fit in the longest window.
const MAX_GRAMS: usize = 2048;
/// Added to a text's number of n-grams before they are scaled by it, so that those of a tiny text do not weigh too much.
const GRAM_DAMPING: f32 = 8.0;

/// The name of the signal that always holds.
pub const BIAS: &str = "bias";

/// Where a feature comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    Words,
    WordsOpening,
    /// The agent's message before the words.
    Before,
    Reply,
    ReplyOpening,
    Thinking,
    /// The form of the words.
    Shape,
    /// What follows from the objections in the words.
    Objection,
    /// What follows from an admission in the reply.
    Admission,
    /// How the words arrived.
    Arrival,
    /// What the agent did around the words.
    Context,
    /// How a run relates to the turn.
    Run,
}

#[derive(Clone, Copy, Debug)]
pub struct Feature {
    pub source: Source,
    pub key: u32,
    pub value: f32,
}

/// A feature that means the same in every language, and has a name.
#[derive(Clone, Copy, Debug)]
pub struct Signal<'a> {
    pub feature: Feature,
    pub name: &'a str,
    /// The phrase that gave rise to it, if any.
    pub quote: &'a str,
}

impl<'a> Signal<'a> {
    #[inline]
    pub fn new(source: Source, name: &'a str, value: f32) -> Self {
        let key = combine(source as u32, key_of(name));
        Self { feature: Feature { source, key, value }, name, quote: "" }
    }

    pub fn is_bias(&self) -> bool {
        self.name == BIAS
    }
}

#[derive(Clone, Copy)]
pub struct Lexicons<'a> {
    pub person: Lexicon<'a>,
    pub agent: Lexicon<'a>,
}

/// Everything that the model knows about a turn.
#[derive(Clone)]
pub struct Features<'a> {
    pub signals: Vec<Signal<'a>>,
    /// Hashed runs of one to three tokens.
    pub grams: Vec<Feature>,
    /// The cue classes in the person's words.
    pub said: Classes,
    /// Every word is part of a phrase that agrees, thanks or asks to go on.
    pub only_assents: bool,
}

impl<'a> Features<'a> {
    pub fn new(turn: &'a Turn, lexicons: Lexicons) -> Self {
        let mut features = Self {
            signals: Vec::with_capacity(96),
            grams: Vec::with_capacity(512),
            said: Classes::default(),
            only_assents: false,
        };
        let words = words(turn);
        let before = [Passage::new(tail(&turn.before.closing, AGENT_BYTES))];
        let reply = reply(turn);
        let thinking = [Passage::new(head(&turn.after.thinking, AGENT_BYTES))];

        let (person, agent) = ((lexicons.person, Person::NAMES), (lexicons.agent, Agent::NAMES));
        features.said = features.read(Source::Words, &words, person);
        features.only_assents = words[1].tokens.is_empty()
            && lexicons
                .person
                .covers(&words[0].tokens, &[Person::Yes, Person::Praise, Person::Proceed]);
        let replied = features.read(Source::Reply, &reply, agent);
        features.read(Source::Before, &before, agent);
        features.read(Source::Thinking, &thinking, agent);

        let signals = &mut features.signals;
        shape::add(signals, turn, &words, features.said, replied);
        context::add(signals, turn, &words, &before[0]);
        features
    }

    pub fn all(&self) -> impl Iterator<Item = Feature> {
        self.signals.iter().map(|signal| signal.feature).chain(self.grams.iter().copied())
    }

    /// The signals, and the n-grams of the words and the reply alone, which are enough to tell what a correction is about.
    pub fn exchange(&self) -> impl Iterator<Item = Feature> {
        let grams = self
            .grams
            .iter()
            .take_while(|gram| matches!(gram.source, Source::Words | Source::Reply));
        self.signals.iter().map(|signal| signal.feature).chain(grams.copied())
    }

    /// Adds the cues and the n-grams of one text, and returns the classes of the cues.
    fn read(
        &mut self,
        source: Source,
        passages: &[Passage<'a>],
        (lexicon, names): (Lexicon, &'static [&'static str]),
    ) -> Classes {
        let opening_source = match source {
            Source::Words => Some(Source::WordsOpening),
            Source::Reply => Some(Source::ReplyOpening),
            _ => None,
        };
        let (mut all, mut opening) = (Classes::default(), Classes::default());
        for (number, Passage { text, tokens }) in passages.iter().enumerate() {
            for cue in lexicon.find(tokens) {
                let quote = &text[tokens[cue.first].span().start..tokens[cue.last].span().end];
                let mut add = |source, seen: &mut Classes| {
                    let new = seen.add(cue.classes).filter_map(|class| names.get(class));
                    self.signals
                        .extend(new.map(|name| Signal { quote, ..Signal::new(source, name, 1.0) }));
                };
                add(source, &mut all);
                if let Some(source) =
                    opening_source.filter(|_| number == 0 && cue.first < OPENING_TOKENS)
                {
                    add(source, &mut opening);
                }
            }
        }
        self.add_grams(source, passages);
        all
    }

    fn add_grams(&mut self, source: Source, passages: &[Passage]) {
        let (mut keys, mut count, mut seen) = ([0; MAX_GRAMS], 0, Keys::new());
        // A repeat is written too, and then written over: a branch here would often be guessed wrong.
        let mut add = |start, token: &Token| {
            let key = combine(start, token.key);
            keys[count % MAX_GRAMS] = key;
            count += usize::from(seen.insert(key));
            key
        };
        for Passage { tokens, .. } in passages {
            for (at, token) in tokens.iter().enumerate() {
                let one = add(source as u32, token);
                let Some(second) = tokens.get(at + 1) else { break };
                let two = add(one, second);
                if let Some(third) = tokens.get(at + 2).filter(|_| second.dense) {
                    add(two, third);
                }
            }
        }
        let value = (count as f32 + GRAM_DAMPING).sqrt().recip();
        self.grams.extend(keys.iter().take(count).map(|&key| Feature { source, key, value }));
    }
}

/// A window of a text.
struct Passage<'a> {
    text: &'a str,
    tokens: Vec<Token>,
}

impl<'a> Passage<'a> {
    fn new(text: &'a str) -> Self {
        Self { text, tokens: tokenize(text) }
    }
}

/// The start of what the person typed themselves.
pub fn own_words(turn: &Turn) -> &str {
    head(turn.words.text.trim(), WORDS_HEAD_BYTES)
}

/// The parts of the person's words that are read. Older clients leave pastes among the words, so a marked paste fills
/// what room the words leave.
fn words(turn: &Turn) -> [Passage<'_>; 2] {
    let text = turn.words.text.trim();
    let start = own_words(turn);
    let rest = match &text[start.len()..] {
        "" => head(&turn.words.pasted, WORDS_HEAD_BYTES - start.len()),
        rest => tail(rest, WORDS_TAIL_BYTES),
    };
    [start, rest].map(Passage::new)
}

/// The agent's first texts after the words. Some models open with a blank one.
fn replies(turn: &Turn) -> impl Iterator<Item = &str> {
    turn.after.opening.iter().map(|text| text.trim_start()).filter(|text| !text.is_empty())
}

/// The parts of the reply that are read. After a short "let me look", the next text tells what the agent found.
fn reply(turn: &Turn) -> [Passage<'_>; 2] {
    let mut texts = replies(turn);
    let first = head(texts.next().unwrap_or_default(), AGENT_BYTES);
    let next = head(texts.next().unwrap_or_default(), AGENT_BYTES - first.len());
    [first, next].map(Passage::new)
}

fn tokens<'a>(passages: &'a [Passage]) -> impl Iterator<Item = &'a Token> {
    passages.iter().flat_map(|passage| &passage.tokens)
}

/// Adds named signals of one source.
struct Adder<'a, 'b> {
    signals: &'b mut Vec<Signal<'a>>,
    source: Source,
    quote: &'a str,
}

impl<'a, 'b> Adder<'a, 'b> {
    fn new(signals: &'b mut Vec<Signal<'a>>, source: Source) -> Self {
        Self { signals, source, quote: "" }
    }

    #[inline]
    fn flag(&mut self, name: &'a str, holds: bool) {
        self.amount(name, f32::from(u8::from(holds)));
    }

    /// Adds a count on a logarithmic scale, which reaches 1 at `typical`.
    #[inline]
    fn count(&mut self, name: &'a str, count: usize, typical: usize) {
        self.amount(name, (count as f32).ln_1p() / (typical as f32).ln_1p());
    }

    #[inline]
    fn amount(&mut self, name: &'a str, value: f32) {
        if value != 0.0 {
            self.signals
                .push(Signal { quote: self.quote, ..Signal::new(self.source, name, value) });
        }
    }
}

/// Whether `text` ends by asking something.
fn asks(text: &str) -> bool {
    let end = tail(text, QUESTION_BYTES);
    end.contains('?') || end.contains('？')
}
