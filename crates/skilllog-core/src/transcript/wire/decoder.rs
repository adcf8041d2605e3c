//! Tells which events each record stands for, given the records before it.

use std::mem;

use super::json::{Cursor, Json};
use super::lines::{Chunk, OpenLine};
use super::queue::Queue;
use super::record::{Blocks, Kind, Record, read_blocks};
use super::speech;
use super::tool::{Call, Outcome, Text};
use crate::transcript::{Arrival, Event};

#[derive(Default)]
pub struct Decoder {
    open_line: OpenLine,
    pub unreadable: usize,
    queue: Queue,
    /// The id of the agent's open question. Only its result is searched for answers.
    question: Vec<u8>,
}

impl Decoder {
    /// Comes before the chunk's whole lines.
    pub fn open_line(
        &mut self,
        chunk: Chunk,
        preamble: &mut Vec<u8>,
        visit: &mut impl FnMut(&Record, &Event),
    ) {
        let mut open_line = mem::take(&mut self.open_line);
        let damaged = open_line.go_on(chunk, |line| self.line(line, preamble, visit));
        self.unreadable += damaged;
        self.open_line = open_line;
    }

    /// Returns the number of unreadable lines.
    pub fn end(mut self, visit: &mut impl FnMut(&Record, &Event)) -> usize {
        let damaged =
            mem::take(&mut self.open_line).end(|line| self.line(line, &mut Vec::new(), visit));
        self.unreadable + damaged
    }

    pub fn line(
        &mut self,
        line: &[u8],
        preamble: &mut Vec<u8>,
        visit: &mut impl FnMut(&Record, &Event),
    ) {
        match Record::new(line, preamble) {
            Some(record) => self.record(&record, visit),
            None => self.unreadable += 1,
        }
    }

    pub fn record<'a>(&mut self, record: &'a Record<'a>, visit: &mut impl FnMut(&Record, &Event)) {
        let event = match record.kind {
            Kind::Assistant => return self.reply(record, visit),
            Kind::User
                if record.message.blocks.iter().any(|block| block.kind == b"tool_result") =>
            {
                return self.results(record, visit);
            }
            // What is missing may be the mark that says that no person wrote this.
            Kind::User if !record.envelope().is_whole => return self.unreadable += 1,
            Kind::User if record.envelope().is_meta => speech::hidden_message(record),
            Kind::User => speech::message(
                record,
                &record.message.blocks,
                record.envelope().origin,
                Arrival::Prompt,
            ),
            Kind::Attachment => self.attachment(record),
            Kind::System => local_output(record),
            Kind::Queue => return self.queue.apply(record),
            Kind::Other => None,
        };
        if let Some(event) = event {
            visit(record, &event);
        }
    }

    fn reply(&mut self, record: &Record, visit: &mut impl FnMut(&Record, &Event)) {
        for line in self.queue.take() {
            if let Some(entry) = Record::new(&line, &mut Vec::new())
                && let Some(event) = queued(&entry, entry.envelope().content, Json::default())
            {
                visit(&entry, &event);
            }
        }
        let message = &record.message;
        // The client writes API errors and "No response requested." in the agent's name.
        if message.model.name() == b"<synthetic>" {
            return;
        }
        visit(record, &Event::Reply { message_id: Text(message.id), model: Text(message.model) });
        for block in &message.blocks {
            if block.tool.name() == b"AskUserQuestion" {
                block.id.bytes().clone_into(&mut self.question);
            }
            let has_text = !block.content.name().is_empty();
            match block.kind {
                b"text" if has_text => visit(record, &Event::Text(Text(block.content))),
                b"thinking" if has_text => visit(record, &Event::Thinking(Text(block.content))),
                b"tool_use" => visit(record, &Event::Call(Call::new(block))),
                _ => {}
            }
        }
    }

    fn results<'a>(&mut self, record: &'a Record<'a>, visit: &mut impl FnMut(&Record, &Event)) {
        let mut words = None;
        for block in &record.message.blocks {
            match block.kind {
                b"tool_result" => {
                    visit(record, &Event::Outcome(Outcome { record, block }));
                    if speech::is_refusal(block) {
                        visit(record, &Event::Refusal);
                        words = words.or_else(|| speech::refusal_comment(record, block));
                    } else if block.id.bytes() == self.question {
                        words = words.or_else(|| speech::free_answers(record));
                    }
                }
                b"text" => words = words.or_else(|| speech::approval_comment(record)),
                _ => {}
            }
        }
        if let Some(words) = words {
            visit(record, &Event::Words(words));
        }
    }

    fn attachment<'a>(&mut self, record: &Record<'a>) -> Option<Event<'a>> {
        let attachment = record.attachment();
        match attachment.get("type").name() {
            b"queued_command" => {
                self.queue.forget_taken();
                match attachment.get("commandMode").name() {
                    b"" | b"prompt" if !attachment.get("isMeta").is_true() => {
                        queued(record, attachment.get("prompt"), attachment.get("origin"))
                    }
                    _ => Some(Event::Notice),
                }
            }
            b"edited_text_file" => Some(Event::FileChanged {
                path: Text(attachment.get("filename")),
                numbered_lines: Text(attachment.get("snippet")),
            }),
            _ => None,
        }
    }
}

fn queued<'a>(record: &Record<'a>, prompt: Json<'a>, origin: Json) -> Option<Event<'a>> {
    let mut blocks = Blocks::new();
    read_blocks(&mut Cursor::new(prompt.bytes()), &mut blocks)?;
    speech::message(record, &blocks, origin, Arrival::Queued)
}

fn local_output<'a>(record: &Record) -> Option<Event<'a>> {
    if Json::new(record.line).get("subtype").name() != b"local_command" {
        return None;
    }
    Some(forked_launch(&record.envelope().content.text()).unwrap_or(Event::LocalOutput))
}

fn forked_launch<'a>(output: &str) -> Option<Event<'a>> {
    let launch = speech::between(output, "<forked-skill-launch>", "</forked-skill-launch>")?;
    let launch = Json::new(launch.as_bytes());
    Some(Event::Fork {
        name: launch.get("skillName").some_text()?,
        args: speech::split_command(&launch.get("description").text()).1,
        agent_id: launch.get("agentId").text().into_owned(),
    })
}
