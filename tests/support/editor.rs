//! An LSP client that talks to a real process over its standard input and output.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::time::Duration;

use serde_json::{Value, json};

use super::repo::Repo;
use super::{BINARY, isolated};

/// Only so that a hang fails the test.
const PATIENCE: Duration = Duration::from_secs(60);

pub struct Editor {
    pub process: Child,
    messages: Receiver<Value>,
    /// What came while something else was waited for.
    pub backlog: Vec<Value>,
    pub capabilities: Value,
    /// What `workspace/configuration` is answered from, by section.
    pub settings: Value,
    /// Each open document's version and text.
    pub documents: HashMap<String, (i64, String)>,
    next_id: i64,
}

fn read_message(output: &mut impl BufRead) -> Option<Value> {
    let mut header = String::new();
    while !header.ends_with("\r\n\r\n") {
        output.read_line(&mut header).ok().filter(|&read| read > 0)?;
    }
    let length = header.lines().find_map(|line| line.strip_prefix("Content-Length: "))?.parse().ok()?;
    let mut body = Vec::new();
    output.take(length).read_to_end(&mut body).ok()?;
    serde_json::from_slice(&body).ok()
}

pub fn server() -> Command {
    let mut command = isolated(BINARY, &std::env::temp_dir());
    command.args(["lsp", "--stdio"]);
    command
}

pub fn codes(diagnostics: &[Value]) -> Vec<String> {
    super::sorted(diagnostics.iter().map(|diagnostic| diagnostic["code"].as_str().unwrap().to_owned()))
}

pub fn titled<'a>(actions: &'a [Value], opening: &str) -> &'a Value {
    let found = actions.iter().find(|action| action["title"].as_str().unwrap().starts_with(opening));
    found.unwrap_or_else(|| panic!("no action opens with {opening:?}: {actions:#?}"))
}

/// In UTF-16 units, for texts with LF or CRLF.
pub fn offset(text: &str, position: &Value) -> usize {
    let start: usize =
        text.split_inclusive('\n').take(position["line"].as_u64().unwrap() as usize).map(str::len).sum();
    let mut units = position["character"].as_i64().unwrap();
    let before = text[start..].chars().take_while(|c| {
        units -= c.len_utf16() as i64;
        units >= 0
    });
    start + before.map(char::len_utf8).sum::<usize>()
}

pub fn position(text: &str, offset: usize) -> Value {
    let line = text[..offset].rsplit('\n').next().unwrap();
    json!({"line": text[..offset].matches('\n').count(), "character": line.encode_utf16().count()})
}

/// Makes a workspace edit on disk, for files whose buffers, if any, are as the disk has them.
pub fn apply_on_disk(edit: &Value) {
    let path = |uri: &Value| {
        tower_lsp::lsp_types::Url::parse(uri.as_str().unwrap()).unwrap().to_file_path().unwrap()
    };
    for change in edit["documentChanges"].as_array().unwrap_or_else(|| panic!("no edit: {edit}")) {
        match change["kind"].as_str() {
            Some("create") => {
                std::fs::create_dir_all(path(&change["uri"]).parent().unwrap()).unwrap();
                std::fs::write(path(&change["uri"]), "")
            }
            Some("delete") => std::fs::remove_file(path(&change["uri"])),
            _ => {
                let file = path(&change["textDocument"]["uri"]);
                std::fs::write(&file, apply_edits(&std::fs::read_to_string(&file).unwrap(), &change["edits"]))
            }
        }
        .unwrap();
    }
}

pub fn apply_edits(text: &str, edits: &Value) -> String {
    edits.as_array().unwrap().iter().rev().fold(text.to_owned(), |mut result, edit| {
        let [start, end] = ["start", "end"].map(|side| offset(text, &edit["range"][side]));
        result.replace_range(start..end, edit["newText"].as_str().unwrap());
        result
    })
}

impl Editor {
    pub fn start() -> Self {
        Self::with(json!({}))
    }

    /// `overrides` replace keys of the parameters of `initialize`.
    pub fn with(overrides: Value) -> Self {
        Self::spawn(server(), overrides)
    }

    pub fn spawn(mut command: Command, overrides: Value) -> Self {
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (mut output, (sender, messages)) = (BufReader::new(process.stdout.take().unwrap()), channel());
        std::thread::spawn(move || {
            std::iter::from_fn(|| read_message(&mut output)).try_for_each(|m| sender.send(m).ok())
        });
        let (backlog, capabilities, settings, documents, next_id) = Default::default();
        let mut editor = Self { process, messages, backlog, capabilities, settings, documents, next_id };
        let edits = json!({"documentChanges": true, "resourceOperations": ["create"]});
        let mut params = json!({"capabilities": {"workspace": {"workspaceEdit": edits, "codeLens": {"refreshSupport": true}}}});
        params.as_object_mut().unwrap().extend(overrides.as_object().unwrap().clone());
        editor.capabilities = editor.request("initialize", params)["capabilities"].take();
        editor.notify("initialized", json!({}));
        editor
    }

    pub fn write(&mut self, bytes: &[u8]) {
        self.process.stdin.as_mut().unwrap().write_all(bytes).unwrap();
    }

    pub fn send(&mut self, body: &str) {
        self.write(format!("Content-Length: {}\r\n\r\n{body}", body.len()).as_bytes());
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.send(&json!({"jsonrpc": "2.0", "method": method, "params": params}).to_string());
    }

    /// The first message that fits, from the backlog or as it comes.
    pub fn wait_for(&mut self, fits: impl Fn(&Value) -> bool) -> Value {
        if let Some(at) = self.backlog.iter().position(&fits) {
            return self.backlog.remove(at);
        }
        loop {
            let message =
                self.messages.recv_timeout(PATIENCE).unwrap_or_else(|e| panic!("{e}: {:#?}", self.backlog));
            if message.get("method").is_some() && message.get("id").is_some() {
                let section = |item: &Value| self.settings[item["section"].as_str().unwrap_or("")].clone();
                let result = message["params"]["items"]
                    .as_array()
                    .map(|items| Value::from_iter(items.iter().map(section)));
                self.send(&json!({"jsonrpc": "2.0", "id": message["id"], "result": result}).to_string());
            }
            if fits(&message) {
                return message;
            }
            self.backlog.push(message);
        }
    }

    pub fn response(&mut self, method: &str, params: Value) -> Value {
        self.next_id += 1;
        let id = self.next_id;
        self.send(&json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params}).to_string());
        self.wait_for(|message| message["id"] == id && message.get("method").is_none())
    }

    pub fn request(&mut self, method: &str, params: Value) -> Value {
        let mut response = self.response(method, params);
        assert!(response.get("error").is_none(), "{method}: {response}");
        response["result"].take()
    }

    /// The next diagnostics for the document's present version.
    pub fn diagnostics(&mut self, uri: &str) -> Vec<Value> {
        let version = self.documents[uri].0;
        let fits =
            |message: &Value| message["params"]["uri"] == uri && message["params"]["version"] == version;
        serde_json::from_value(self.wait_for(fits)["params"]["diagnostics"].take()).unwrap()
    }

    pub fn send_open(&mut self, uri: &str, text: &str) {
        self.documents.insert(uri.to_owned(), (1, text.to_owned()));
        let document = json!({"uri": uri, "languageId": "yaml", "version": 1, "text": text});
        self.notify("textDocument/didOpen", json!({"textDocument": document}));
    }

    pub fn open(&mut self, uri: &str, text: &str) -> Vec<Value> {
        self.send_open(uri, text);
        self.diagnostics(uri)
    }

    pub fn close(&mut self, uri: &str) {
        self.notify("textDocument/didClose", json!({"textDocument": {"uri": uri}}));
    }

    pub fn text(&self, uri: &str) -> String {
        self.documents[uri].1.clone()
    }

    /// Sends the change as it is. The caller keeps the text in step.
    pub fn send_change(&mut self, uri: &str, change: Value) {
        let version = &mut self.documents.get_mut(uri).unwrap().0;
        *version += 1;
        let params = json!({"textDocument": {"uri": uri, "version": version}, "contentChanges": [change]});
        self.notify("textDocument/didChange", params);
    }

    /// Types `new` over the first `old`, without waiting.
    pub fn send_typing(&mut self, uri: &str, old: &str, new: &str) {
        let text = &mut self.documents.get_mut(uri).unwrap().1;
        let at = text.find(old).unwrap_or_else(|| panic!("no {old:?} in\n{text}"));
        let range = json!({"start": position(text, at), "end": position(text, at + old.len())});
        text.replace_range(at..at + old.len(), new);
        self.send_change(uri, json!({"range": range, "text": new}));
    }

    pub fn type_over(&mut self, uri: &str, old: &str, new: &str) -> Vec<Value> {
        self.send_typing(uri, old, new);
        self.diagnostics(uri)
    }

    /// One keystroke, with the cursor before the last `rest`.
    pub fn type_before(&mut self, uri: &str, rest: &str, key: char) -> Vec<Value> {
        let text = &mut self.documents.get_mut(uri).unwrap().1;
        let at = text.rfind(rest).unwrap();
        let cursor = position(text, at);
        text.insert(at, key);
        self.send_change(uri, json!({"range": {"start": cursor, "end": cursor}, "text": key}));
        self.diagnostics(uri)
    }

    pub fn set_text(&mut self, uri: &str, text: &str) -> Vec<Value> {
        self.documents.get_mut(uri).unwrap().1 = text.to_owned();
        self.send_change(uri, json!({"text": text}));
        self.diagnostics(uri)
    }

    /// The text that a diagnostic, a lens or a hover is on.
    pub fn under(&self, uri: &str, ranged: &Value) -> String {
        let text = self.text(uri);
        text[offset(&text, &ranged["range"]["start"])..offset(&text, &ranged["range"]["end"])].to_owned()
    }

    /// Asks as Neovim does: with an empty range at the start of the diagnostic's line.
    pub fn actions(&mut self, uri: &str, diagnostic: &Value) -> Vec<Value> {
        let start = json!({"line": diagnostic["range"]["start"]["line"], "character": 0});
        let params = json!({"textDocument": {"uri": uri}, "range": {"start": start, "end": start}, "context": {"diagnostics": []}});
        serde_json::from_value(self.request("textDocument/codeAction", params)).unwrap()
    }

    /// The document's text after a workspace edit, which must name its present version.
    pub fn edited(&self, uri: &str, edit: &Value) -> String {
        let change = &edit["documentChanges"][0];
        assert_eq!(change["textDocument"], json!({"uri": uri, "version": self.documents[uri].0}));
        apply_edits(&self.text(uri), &change["edits"])
    }

    /// With the repository as its folder, and hints shown.
    pub fn in_repo(repo: &Repo) -> Self {
        let edits = json!({"documentChanges": true, "resourceOperations": ["create", "delete"]});
        let capabilities = json!({"workspace": {"workspaceEdit": edits}});
        Self::with(
            json!({"rootUri": repo.uri(""), "capabilities": capabilities, "initializationOptions": {"hints": true}}),
        )
    }

    /// The first repository of `toolwatch/report`.
    pub fn report(&mut self) -> Value {
        self.request("toolwatch/report", json!({}))["repositories"][0].take()
    }

    /// Applies the action whose title opens so, and gives the diagnostics after it.
    pub fn choose(&mut self, uri: &str, diagnostic: &Value, opening: &str) -> Vec<Value> {
        let actions = self.actions(uri, diagnostic);
        let text = self.edited(uri, &titled(&actions, opening)["edit"]);
        self.set_text(uri, &text)
    }

    /// The hover's text at the first `word`.
    pub fn hover(&mut self, uri: &str, word: &str) -> Option<String> {
        let text = self.text(uri);
        let params =
            json!({"textDocument": {"uri": uri}, "position": position(&text, text.find(word).unwrap() + 1)});
        self.request("textDocument/hover", params)["contents"]["value"].as_str().map(str::to_owned)
    }

    pub fn lenses(&mut self, uri: &str) -> Vec<Value> {
        serde_json::from_value(self.request("textDocument/codeLens", json!({"textDocument": {"uri": uri}})))
            .unwrap()
    }

    /// Waits for the process to end, with its input still open.
    pub fn exit_status(&mut self) -> Option<i32> {
        let input = self.process.stdin.take();
        let end = std::iter::repeat_with(|| self.messages.recv_timeout(PATIENCE)).find_map(Result::err);
        assert_eq!(end, Some(RecvTimeoutError::Disconnected), "the server is still running");
        let status = self.process.wait().unwrap().code();
        drop(input);
        status
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
