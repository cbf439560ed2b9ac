use std::io::Write;

use base64::Engine;
use serde_json::{Value, json};

use super::records::UnreadableLines;
use super::*;
use crate::diff::Step;

/// Each distinct call as `name{arguments}:line`, and what could not be read.
fn read(path: &str, bytes: &[u8]) -> (Vec<String>, UnreadableLines) {
    let (mut calls, mut seen) = (Vec::new(), SeenCalls::default());
    let mut visit = |call: &Call<'_>| {
        let tool = without_prefix(call.name);
        if let Some(arguments) = call.arguments().filter(|arguments| seen.is_new(call, tool, arguments)) {
            calls.push(format!("{tool}{arguments}:{}", call.place().line));
        }
    };
    let (_, unreadable) = read_log(&mut &*bytes, path, &|_| true, Finder::new(&mut visit)).unwrap();
    (calls, unreadable)
}

fn calls(text: &str) -> Vec<String> {
    read("log.jsonl", text.as_bytes()).0
}

const ARGUMENTS: &str = r#"{"cups":2}"#;
const BREW: &str = r#"brew{"cups":2}:1"#;

fn span(attributes: &[(&str, &str)]) -> Value {
    let attribute = |(key, value): &(&str, &str)| json!({"key": key, "value": {"stringValue": value}});
    json!({"resourceSpans": [{"scopeSpans": [{"spans": [{"attributes": Vec::from_iter(attributes.iter().map(attribute))}]}]}]})
}

fn shapes() -> Vec<Value> {
    let map = json!({"cups": 2});
    let messages =
        json!([{"parts": [{"type": "tool_call", "id": "1", "name": "brew", "arguments": map}]}]).to_string();
    let structured = json!({"kvlistValue": {"values": [{"key": "cups", "value": {"intValue": "2"}}]}});
    vec![
        json!({"tool_calls": [{"id": "c1", "type": "function", "function": {"name": "brew", "arguments": ARGUMENTS}}]}),
        json!({"message": {"function_call": {"name": "brew", "arguments": ARGUMENTS}}}),
        json!({"output": [{"type": "function_call", "call_id": "c1", "name": "brew", "arguments": ARGUMENTS}]}),
        json!({"content": [{"type": "tool_use", "id": "t1", "name": "mcp__tea__brew", "input": map}]}),
        json!({"type": "mcp_tool_use", "id": "t1", "name": "brew", "input": map}),
        json!({"parts": [{"functionCall": {"name": "brew", "args": map}}]}),
        json!({"toolCall": {"functionCalls": [{"name": "brew", "args": map}]}}),
        json!({"toolUse": {"toolUseId": "t1", "name": "brew", "input": map}}),
        json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "brew", "arguments": map}}),
        json!({"kwargs": {"tool_calls": [{"name": "brew", "args": map, "id": "1", "type": "tool_call"}]}}),
        json!({"type": "tool-call", "toolCallId": "c1", "toolName": "brew", "input": ARGUMENTS}),
        json!({"type": "tool-brew", "toolCallId": "c1", "state": "output-available", "input": map}),
        json!({"type": "dynamic-tool", "toolCallId": "c1", "toolName": "brew", "input": map}),
        json!({"kind": "tool_call", "payload": {"tool_name": "brew", "tool_call_id": "t1", "arguments": map}}),
        json!({"intermediate_data": {"tool_uses": [{"name": "brew", "args": map, "id": null}]}}),
        json!({"intermediateData": {"toolUses": [{"name": "brew", "args": map}]}}),
        json!([{"expected_tool_use": [{"tool_name": "brew", "tool_input": map}]}]),
        json!({"type": "trajectory:tool-args-match", "value": {"pattern": "brew", "arguments": map}}),
        json!({"body": json!({"type": "function_call", "name": "brew", "arguments": ARGUMENTS}).to_string()}),
        json!({"attributes": {"ai.toolCall.name": "brew", "ai.toolCall.args": ARGUMENTS}}),
        json!({"tags": [{"key": "gen_ai.tool.name", "value": "brew"}, {"key": "gcp.vertex.agent.tool_call_args", "value": ARGUMENTS}]}),
        json!([{"key": "gen_ai.tool.name", "value": {"stringValue": "brew"}}, {"key": "gen_ai.tool.call.arguments", "value": structured}]),
        span(&[("gen_ai.output.messages", &messages)]),
        span(&[
            ("gen_ai.completion.0.tool_calls.1.name", "brew"),
            ("gen_ai.completion.0.tool_calls.1.arguments", ARGUMENTS),
        ]),
        span(&[
            ("tool.name", "brew"),
            ("input.value", ARGUMENTS),
            ("tool.parameters", r#"{"type":"object"}"#),
        ]),
        span(&[
            ("llm.output_messages.0.message.tool_calls.0.tool_call.function.name", "brew"),
            ("llm.output_messages.0.message.tool_calls.0.tool_call.function.arguments", ARGUMENTS),
        ]),
    ]
}

#[test]
fn each_shape_is_one_call_whose_names_can_be_found_in_the_file() {
    for text in shapes().iter().map(Value::to_string) {
        assert_eq!(calls(&text), [BREW], "{text}");
        let mut names = Vec::new();
        let mut visit = |call: &Call<'_>| {
            let param = call.places_of(&[Step::Name("cups".to_owned())])[0];
            names.extend([without_prefix(call.place().span.of(&text)), param.span.of(&text)]);
        };
        Finder::new(&mut visit).search(&crate::syntax::parse_json(text.clone()).unwrap());
        assert_eq!(names, ["brew", "cups"], "{text}");
    }
}

#[test]
fn look_alikes_are_no_calls() {
    let call = json!({"type": "tool_use", "name": "brew", "input": {}});
    let others = [
        json!({"type": "server_tool_use", "id": "t1", "name": "brew", "input": {}}),
        json!({"invalid_tool_calls": [{"name": "brew", "args": "{}", "id": "1"}]}),
        json!({"type": "function", "function": {"name": "brew", "parameters": {}}}),
        json!({"tool_choice": {"type": "function", "function": {"name": "brew"}}}),
        json!({"method": "prompts/get", "params": {"name": "brew", "arguments": {}}}),
        json!({"type": "tool_result", "content": call.to_string()}),
        json!({"name": "brew", "arguments": [{"name": "cups"}]}),
        json!({"type": "content_block_start", "index": 0, "content_block": call}),
        span(&[("gen_ai.tool.name", "brew"), ("gen_ai.tool.call.arguments", "two cups")]),
    ];
    others.iter().for_each(|other| assert_eq!(calls(&other.to_string()), [""; 0], "{other}"));
}

#[test]
fn a_call_counts_once_however_often_it_is_recorded() {
    let block =
        |id: &str, cups: u8| json!({"type": "tool_use", "id": id, "name": "brew", "input": {"cups": cups}});
    assert_eq!(calls(&format!("{}\n{}", block("a", 2), json!({"messages": [block("a", 2)]}))), [BREW]);
    assert_eq!(calls(&format!("{}\n{}\n{}", block("a", 2), block("b", 2), block("a", 3))).len(), 3);
    let part = json!([{"parts": [{"functionCall": {"name": "brew", "args": {"cups": 2}}}]}]);
    let (answer, history) = (json!({"candidates": part}), json!({"contents": part}));
    assert_eq!(calls(&format!("{answer}\n{history}\n{history}\n{answer}")).len(), 2);
}

#[test]
fn the_pieces_of_a_stream_are_joined() {
    let chunk = |entry: Value| json!({"choices": [{"index": 0, "delta": {"tool_calls": [entry]}}]});
    let piece =
        |json: &str| json!({"type": "content_block_delta", "index": 1, "delta": {"partial_json": json}});
    let step = |json: &str| json!({"event_type": "step.delta", "index": 1, "delta": {"type": "arguments_delta", "arguments": json}});
    let part = |call: Value| json!({"candidates": [{"content": {"parts": [{"functionCall": call}]}}]});
    let streams = [
        vec![
            chunk(json!({"index": 0, "id": "c1", "function": {"name": "brew", "arguments": ""}})),
            chunk(json!({"index": 0, "function": {"arguments": "{\"cu"}})),
            chunk(json!({"index": 0, "function": {"arguments": "ps\":2}"}})),
        ],
        vec![
            json!({"type": "content_block_start", "index": 1, "content_block": {"type": "tool_use", "name": "brew", "input": {}}}),
            piece("{\"cups\""),
            piece(":2}"),
            json!({"type": "content_block_stop", "index": 1}),
        ],
        vec![
            json!({"event_type": "step.start", "index": 1, "step": {"type": "function_call", "id": "c1", "name": "brew", "arguments": {}}}),
            step("{\"cups\""),
            step(":2}"),
            json!({"event_type": "step.stop", "index": 1}),
        ],
        vec![
            part(json!({"name": "brew", "willContinue": true})),
            part(json!({"partialArgs": [{"jsonPath": "$.cups", "numberValue": 2}], "willContinue": true})),
            part(json!({})),
        ],
    ];
    for events in streams {
        assert_eq!(calls(&events.iter().map(|event| format!("{event}\n")).collect::<String>()), [BREW]);
        let body: String = events.iter().map(|event| format!("data: {event}\n\n")).collect();
        assert_eq!(calls(&json!({"body": {"string": body + "data: [DONE]\n"}}).to_string()), [BREW]);
    }
}

#[test]
fn geminis_partial_args_are_put_together_or_not_replayed_at_all() {
    let log = |pieces: Value, last: &str| {
        let first = json!({"parts": [{"function_call": {"name": "brew", "will_continue": true, "partial_args": pieces}}]});
        calls(&format!("{first}\n{last}"))
    };
    let end = r#"{"parts": [{"function_call": {"name": null, "will_continue": null}}]}"#;
    let pieces = json!([
        {"json_path": "$.teas[0].kind", "string_value": "oo", "will_continue": true},
        {"json_path": "$.teas[0].kind", "string_value": "long", "number_value": null},
        {"json_path": "$.teas[1]['is hot']", "bool_value": false},
        {"json_path": "$.milk", "null_value": "NULL_VALUE"},
    ]);
    assert_eq!(
        log(pieces.clone(), end),
        [r#"brew{"teas":[{"kind":"oolong"},{"is hot":false}],"milk":null}:1"#]
    );
    assert_eq!(log(pieces, ""), [""; 0]);
    for path in ["$.teas[4000000000]", "teas", "$[0]", &format!("${}", ".a".repeat(1000))] {
        assert_eq!(log(json!([{"json_path": path, "number_value": 1}]), end), [""; 0], "{path}");
    }
}

#[test]
fn a_streamed_call_of_responses_counts_once_whichever_events_were_logged() {
    let item = json!({"type": "function_call", "id": "fc1", "call_id": "c1", "name": "brew", "arguments": ARGUMENTS});
    let done = json!({"type": "response.function_call_arguments.done", "item_id": "fc1", "name": "brew", "arguments": ARGUMENTS});
    let item_done = json!({"type": "response.output_item.done", "item": item});
    let completed = json!({"type": "response.completed", "response": {"output": [item]}});
    for log in [format!("{done}\n{item_done}\n{completed}"), format!("{done}\n{completed}"), done.to_string()]
    {
        assert_eq!(calls(&log).len(), 1, "{log}");
    }
}

#[test]
fn bodies_and_files_may_be_compressed_or_utf16() {
    let plain = shapes()[0].to_string();
    let mut zipped = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    zipped.write_all(plain.as_bytes()).unwrap();
    let zipped = zipped.finish().unwrap();
    for body in [plain.as_bytes(), &zipped] {
        let cassette =
            format!("body: {{string: !!binary {}}}", base64::prelude::BASE64_STANDARD.encode(body));
        assert_eq!(read("cassette.yaml", cassette.as_bytes()).0, [BREW]);
    }
    assert_eq!(read("log.jsonl.gz", &zipped).0, [BREW]);
    assert_eq!(calls(&format!("\u{feff}{plain}\r\n")), [BREW]);
    let utf16 = Vec::from_iter(format!("\u{feff}{plain}").encode_utf16().flat_map(u16::to_le_bytes));
    assert_eq!(read("log.jsonl", &utf16).0, [BREW]);
}

#[test]
fn a_bad_line_is_counted_and_stops_nothing() {
    let call = shapes()[0].to_string();
    let log = [b"starting\n{\"a\": [\n\xff\xfe\n", call.as_bytes(), b"\n\n", &call.as_bytes()[..30]].concat();
    assert_eq!(read("a.log", &log), (vec![BREW.replace(":1", ":4")], UnreadableLines { count: 4, first: 1 }));
    for opening in ["[", "[\n", "{\"a\":\n", "\"", "[\n{},\n"] {
        assert_eq!(calls(&format!("{}\n{call}", opening.repeat(5000) + "x\"x")).len(), 1, "{opening}");
    }
}

#[test]
fn a_document_longer_than_a_record_gives_the_same_calls_and_lines() {
    let uses = Vec::from_iter((0..300).map(|cups| json!({"name": "brew", "args": {"cups": cups}})));
    let document = json!({"note": "\\\"".repeat(5000), "turn": {"tool_uses": uses}, "version": 1});
    let texts = [
        ("a.json", document.to_string()),
        ("a.json", serde_json::to_string_pretty(&document).unwrap()),
        ("a.yaml", serde_yaml::to_string(&json!({"tool_uses": uses, "version": 1})).unwrap()),
        ("a.yaml", uses.iter().map(|call| format!("---\nfunctionCall: {call}\n")).collect()),
    ];
    for (path, text) in texts {
        let lines = text.match_indices("brew").map(|(at, _)| crate::text::line_number(&text, at));
        let expected = lines.enumerate().map(|(cups, line)| format!("brew{{\"cups\":{cups}}}:{line}"));
        assert_eq!(read(path, text.as_bytes()), (expected.collect(), UnreadableLines::default()), "{path}");
    }
}
