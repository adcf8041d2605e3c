//! A Messages API on loopback, whose model follows a script.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::thread;

use serde_json::{Value, json};
use tiny_http::{Header, Response, Server};

/// One answer of the model.
#[derive(Clone, Debug)]
pub enum Step {
    /// Says this and ends the turn.
    Text(String),
    /// Calls a tool. Its result brings the next step.
    Tool { name: String, input: Value },
    /// Fails with this HTTP status and error type, on every retry too.
    Error { status: u16, kind: String },
}

impl Step {
    pub fn text(text: &str) -> Self {
        Self::Text(text.to_owned())
    }

    pub fn tool(name: &str, input: Value) -> Self {
        Self::Tool { name: name.to_owned(), input }
    }

    pub fn skill(name: &str) -> Self {
        Self::tool("Skill", json!({ "skill": name }))
    }

    pub fn bash(command: &str) -> Self {
        Self::tool("Bash", json!({ "command": command }))
    }

    pub fn error(status: u16, kind: &str) -> Self {
        Self::Error { status, kind: kind.to_owned() }
    }
}

/// What the client sent to the model.
#[derive(Clone, Debug)]
pub struct Request {
    pub body: Value,
    /// By lower-case name.
    pub headers: HashMap<String, String>,
}

impl Request {
    /// Every string in the system prompt and the messages, unescaped, one after another.
    pub fn text(&self) -> String {
        strings([&self.body["system"], &self.body["messages"]])
    }

    pub fn contains(&self, text: &str) -> bool {
        self.text().contains(text)
    }

    /// Like [`Self::text`], for the messages since the model last spoke.
    pub fn new_text(&self) -> String {
        let messages = self.body["messages"].as_array().map_or(&[][..], Vec::as_slice);
        strings(messages.rsplit(|message| message["role"] == "assistant").next().unwrap_or(&[]))
    }

    /// Side requests, such as the one for a session's title, offer the model no tools.
    fn is_side_request(&self) -> bool {
        self.body["tools"].as_array().is_none_or(Vec::is_empty)
    }
}

fn strings<'a>(values: impl IntoIterator<Item = &'a Value>) -> String {
    let text = |value: &Value| match value {
        Value::String(text) => format!("{text}\n"),
        Value::Array(items) => strings(items),
        Value::Object(fields) => strings(fields.values()),
        _ => String::new(),
    };
    values.into_iter().map(text).collect()
}

pub(super) struct Api {
    pub(super) url: String,
    server: Arc<Server>,
    model: Arc<Mutex<Model>>,
}

impl Api {
    pub(super) fn start() -> Self {
        let server = Arc::new(Server::http("127.0.0.1:0").unwrap());
        let model = Arc::<Mutex<Model>>::default();
        let url = format!("http://{}", server.server_addr());
        let api = Self { url, server: server.clone(), model: model.clone() };
        thread::spawn(move || server.incoming_requests().for_each(|http| serve(http, &model)));
        api
    }

    pub(super) fn script(&self, cue: &str, steps: Vec<Step>) {
        self.model.lock().unwrap().scripts.push((cue.to_owned(), steps));
    }

    pub(super) fn requests(&self) -> Vec<Request> {
        self.model.lock().unwrap().requests.clone()
    }

    /// How many answers have ended a turn.
    pub(super) fn turns(&self) -> usize {
        self.model.lock().unwrap().turns
    }
}

impl Drop for Api {
    fn drop(&mut self) {
        self.server.unblock();
    }
}

#[derive(Default)]
struct Model {
    /// Each cue with its steps. A tool call adds its own id as the cue for the steps after it.
    scripts: Vec<(String, Vec<Step>)>,
    requests: Vec<Request>,
    answers: usize,
    turns: usize,
}

impl Model {
    /// The next step, and an id for it that no other answer has.
    fn answer(&mut self, request: &Request) -> (Step, String) {
        self.answers += 1;
        let id = format!("{:08}", self.answers);
        if request.is_side_request() {
            return (Step::text("Done."), id);
        }
        self.requests.push(request.clone());

        let text = request.new_text();
        let cued = self.scripts.iter().filter_map(|(cue, steps)| Some((text.rfind(cue)?, steps)));
        let mut steps = cued.max_by_key(|(at, _)| *at).map_or(vec![], |(_, steps)| steps.clone());
        let step = if steps.is_empty() { Step::text("Done.") } else { steps.remove(0) };
        match step {
            Step::Tool { .. } => self.scripts.push((format!("toolu_{id}"), steps)),
            Step::Text(_) | Step::Error { .. } => self.turns += 1,
        }
        (step, id)
    }
}

fn serve(mut http: tiny_http::Request, model: &Mutex<Model>) {
    let is_messages = http.url().split('?').next() == Some("/v1/messages");
    let (status, content_type, text) = match serde_json::from_reader(http.as_reader()) {
        Ok(body) if is_messages => {
            let pair = |h: &Header| (h.field.to_string().to_lowercase(), h.value.to_string());
            let request = Request { body, headers: http.headers().iter().map(pair).collect() };
            let (step, id) = model.lock().unwrap().answer(&request);
            encode(step, &id, &request.body["model"])
        }
        _ => encode(Step::error(404, "not_found_error"), "", &Value::Null),
    };
    let header = Header::from_bytes("content-type", content_type).unwrap();
    // A client that was interrupted has hung up, which is no fault of the test.
    let _ = http.respond(Response::from_string(text).with_status_code(status).with_header(header));
}

/// The status, content type and body that carry `step`.
fn encode(step: Step, id: &str, model: &Value) -> (u16, &'static str, String) {
    let (block, delta, stop_reason) = match step {
        Step::Error { status, kind } => {
            let error = json!({ "type": "error", "error": { "type": kind, "message": kind } });
            return (status, "application/json", error.to_string());
        }
        Step::Text(text) => (
            json!({ "type": "text", "text": "" }),
            json!({ "type": "text_delta", "text": text }),
            "end_turn",
        ),
        Step::Tool { name, input } => (
            json!({ "type": "tool_use", "id": format!("toolu_{id}"), "name": name, "input": {} }),
            json!({ "type": "input_json_delta", "partial_json": input.to_string() }),
            "tool_use",
        ),
    };
    let usage = json!({ "input_tokens": 1, "output_tokens": 1 });
    let message = json!({
        "id": format!("msg_{id}"), "type": "message", "role": "assistant", "model": model,
        "content": [], "usage": usage,
    });
    let events = [
        json!({ "type": "message_start", "message": message }),
        json!({ "type": "content_block_start", "index": 0, "content_block": block }),
        json!({ "type": "content_block_delta", "index": 0, "delta": delta }),
        json!({ "type": "content_block_stop", "index": 0 }),
        json!({ "type": "message_delta", "delta": { "stop_reason": stop_reason }, "usage": usage }),
        json!({ "type": "message_stop" }),
    ];
    let frame =
        |event: Value| format!("event: {}\ndata: {event}\n\n", event["type"].as_str().unwrap());
    (200, "text/event-stream", events.map(frame).concat())
}
