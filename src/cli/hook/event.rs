//! What Claude Code and Cursor send to a hook, and what they take as its reply. The event's name tells them apart.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::{Value, json};

#[derive(Clone, Copy, PartialEq, Deserialize)]
enum EventName {
    #[serde(rename = "UserPromptSubmit")]
    ClaudePrompt,
    #[serde(rename = "PostToolUse")]
    ClaudeToolUse,
    #[serde(rename = "Stop")]
    ClaudeStop,
    #[serde(rename = "beforeSubmitPrompt")]
    CursorPrompt,
    #[serde(rename = "postToolUse")]
    CursorToolUse,
    #[serde(rename = "stop")]
    CursorStop,
    #[serde(other)]
    Other,
}

#[derive(Deserialize)]
pub(super) struct Event {
    hook_event_name: EventName,
    /// Claude Code's name for the session.
    session_id: Option<String>,
    /// Cursor's name for it.
    conversation_id: Option<String>,
    cwd: Option<PathBuf>,
    workspace_roots: Option<Vec<PathBuf>>,
    #[serde(default)]
    tool_input: Value,
    /// Whether Claude Code goes on only because a hook kept it from stopping.
    stop_hook_active: Option<bool>,
    /// How often a hook has kept Cursor from stopping.
    loop_count: Option<u64>,
    /// How Cursor's turn ended.
    status: Option<String>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Moment {
    /// The user gives the agent a task.
    Prompt,
    /// The agent may have edited files.
    AfterEdit,
    /// Cursor's agent is done. It may not have been shown the replies to `postToolUse`.
    Reminder,
    Other,
}

impl Event {
    pub fn moment(&self) -> Moment {
        let is_repeated_stop = self.stop_hook_active == Some(true) || self.loop_count.unwrap_or(0) > 0;
        let was_interrupted = self.status.as_deref().is_some_and(|status| status != "completed");
        match self.hook_event_name {
            EventName::ClaudePrompt | EventName::CursorPrompt => Moment::Prompt,
            EventName::ClaudeToolUse | EventName::CursorToolUse => Moment::AfterEdit,
            EventName::ClaudeStop if !is_repeated_stop => Moment::AfterEdit,
            EventName::CursorStop if !is_repeated_stop && !was_interrupted => Moment::Reminder,
            EventName::ClaudeStop | EventName::CursorStop | EventName::Other => Moment::Other,
        }
    }

    pub fn session(&self) -> &str {
        self.conversation_id.as_deref().or(self.session_id.as_deref()).unwrap_or("")
    }

    /// The folders that the agent works in, and the file that it edited.
    pub fn paths(&self) -> Vec<&Path> {
        let folders = self.cwd.iter().chain(self.workspace_roots.iter().flatten());
        let mut paths: Vec<&Path> = folders.map(PathBuf::as_path).collect();
        paths.extend(self.tool_input["file_path"].as_str().map(Path::new));
        // Cursor may send an empty `cwd`, and runs a user's hooks in a folder of its own.
        paths.retain(|path| path.is_absolute());
        paths
    }

    /// `message` is empty if there is nothing to say.
    pub fn reply(&self, message: &str) -> Value {
        match self.hook_event_name {
            EventName::CursorPrompt => json!({"continue": true}),
            _ if message.is_empty() => json!({}),
            // After a tool has run, `block` undoes nothing: it shows the reason to the model.
            EventName::ClaudeToolUse | EventName::ClaudeStop => {
                json!({"decision": "block", "reason": message})
            }
            EventName::CursorToolUse => json!({"additional_context": message}),
            EventName::CursorStop => json!({"followup_message": message}),
            EventName::ClaudePrompt | EventName::Other => json!({}),
        }
    }
}
