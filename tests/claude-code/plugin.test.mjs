// Installs the plugin into Claude Code as the manual says, and lets a scripted model break a tool.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { json } from "node:stream/consumers";
import { after, before, test } from "node:test";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";

const PLUGIN = fileURLToPath(new URL("../../editors/claude-code", import.meta.url));
const TOOLS = `tools:
  - name: refund
    description: Refund an order.
    input_schema:
      type: object
      properties:
        order: {type: string}
        reason: {enum: [damaged, late, unwanted]}
`;

const scratch = mkdtempSync(join(tmpdir(), "toolwatch-claude-"));
/** The tool calls that the model still has to make, and the conversation that it was sent before each reply. */
const model = { calls: [], requests: [] };

function streamReply(response, call) {
  const block = call
    ? { type: "tool_use", id: `toolu_${model.requests.length}`, name: call.name, input: {} }
    : { type: "text", text: "" };
  const delta = call
    ? { type: "input_json_delta", partial_json: JSON.stringify(call.input) }
    : { type: "text_delta", text: "Done." };
  const usage = { input_tokens: 1, output_tokens: 1 };
  const id = `msg_${model.requests.length}`;
  response.writeHead(200, { "content-type": "text/event-stream" });
  for (const event of [
    { type: "message_start", message: { id, type: "message", role: "assistant", model: "stand-in", content: [], usage } },
    { type: "content_block_start", index: 0, content_block: block },
    { type: "content_block_delta", index: 0, delta },
    { type: "content_block_stop", index: 0 },
    { type: "message_delta", delta: { stop_reason: call ? "tool_use" : "end_turn" }, usage },
    { type: "message_stop" },
  ]) {
    response.write(`event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`);
  }
  response.end();
}

const server = createServer(async (request, response) => {
  if (request.method !== "POST" || request.url.split("?")[0] !== "/v1/messages") return response.writeHead(404).end();
  const body = await json(request);
  // Claude Code also asks for small things, such as a title, and offers no tools then.
  if (!body.tools?.length) return streamReply(response);
  model.requests.push(JSON.stringify(body.messages));
  streamReply(response, model.calls.shift());
});

/** Runs a program that sees none of the user's settings or accounts. */
function run(program, args, cwd = scratch) {
  const env = {
    HOME: scratch,
    PATH: `${dirname(process.env.TOOLWATCH_BIN)}:/usr/bin:/bin`,
    ANTHROPIC_BASE_URL: `http://127.0.0.1:${server.address().port}`,
    ANTHROPIC_API_KEY: "stand-in",
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL: "1",
  };
  const running = promisify(execFile)(program, args, { cwd, env, timeout: 120_000 });
  running.child.stdin.end();
  return running;
}

const claude = (args, cwd) => run(process.env.CLAUDE_BIN, args, cwd);

async function repository(name) {
  const root = join(scratch, name);
  mkdirSync(root);
  writeFileSync(join(root, "tools.yaml"), TOOLS);
  await run("git", ["init", "-q"], root);
  await run("git", ["add", "."], root);
  await run("git", ["-c", "user.name=Test", "-c", "user.email=test@example.com", "commit", "-qm", "first"], root);
  return root;
}

async function session(root, calls) {
  Object.assign(model, { calls, requests: [] });
  await claude(["-p", "Tidy the tools.", "--permission-mode", "acceptEdits", "--allowedTools", "Read,Edit,Bash"], root);
  return model.requests;
}

before(async () => {
  await once(server.listen(0, "127.0.0.1"), "listening");
  await claude(["plugin", "validate", PLUGIN]);
  await claude(["plugin", "marketplace", "add", PLUGIN]);
  await claude(["plugin", "install", "toolwatch@toolwatch"]);
});

after(() => {
  server.close();
  rmSync(scratch, { recursive: true });
});

test("the model hears of a break in the request after its edit, and is not held up again", async () => {
  const root = await repository("edit");
  const file_path = join(root, "tools.yaml");
  const requests = await session(root, [
    { name: "Read", input: { file_path } },
    { name: "Edit", input: { file_path, old_string: ", unwanted]", new_string: "]" } },
  ]);
  assert.deepEqual(
    requests.map((request) => request.includes("breaking enum-narrowed: refund")),
    [false, false, true],
  );
});

test("an edit through the shell is seen, and the user's own edit is not laid on the model", async () => {
  const root = await repository("shell");
  writeFileSync(join(root, "tools.yaml"), TOOLS.replace(", unwanted]", "]"));
  const requests = await session(root, [{ name: "Bash", input: { command: "sed -i /order:/d tools.yaml" } }]);
  assert.match(requests.at(-1), /breaking param-removed: refund/);
  assert.doesNotMatch(requests.at(-1), /enum-narrowed/);
});
