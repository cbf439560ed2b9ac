// Reads a list of input schemas, and says of each whether the judge that is named refuses it.
import { argv, stdin, stdout } from "node:process";
import { json } from "node:stream/consumers";
import { isDeepStrictEqual } from "node:util";

import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { InMemoryTransport } from "@modelcontextprotocol/sdk/inMemory.js";
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { toStrictJsonSchema } from "openai/lib/transform";

const judges = {
  // What the transform has to rewrite, the API would have refused.
  async openai(schema) {
    return isDeepStrictEqual(toStrictJsonSchema(schema), schema);
  },
  async mcp(inputSchema) {
    const identity = { name: "judge", version: "1" };
    const server = new Server(identity, { capabilities: { tools: {} } });
    const client = new Client(identity);
    server.setRequestHandler(ListToolsRequestSchema, () => ({ tools: [{ name: "job", inputSchema }] }));
    const [near, far] = InMemoryTransport.createLinkedPair();
    await Promise.all([client.connect(near), server.connect(far)]);
    return (await client.listTools()).tools.length === 1;
  },
};

const schemas = await json(stdin);
const taken = await Promise.all(schemas.map((schema) => judges[argv[2]](schema).catch(() => false)));
stdout.write(JSON.stringify(taken.map((isTaken) => !isTaken)));
