// One server, with the zod that is named.
import { argv } from "node:process";

import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";

const { z } = await import(argv[2]);
const address = z.object({ street: z.string().min(1), floor: z.number().int().optional() });
const tools = {
  ship: { to: address, from: address.nullable(), speed: z.enum(["slow", "fast"]).default("slow") },
  track: { parcel: z.string().uuid(), page: z.number().int().min(1), size: z.number().int().max(50) },
  notify: { email: z.string().email(), at: z.string().datetime(), link: z.string().url().optional() },
  label: { tags: z.array(z.string()).max(5), extra: z.record(z.string(), z.number().int()) },
  weigh: { unit: z.union([z.literal("kg"), z.literal("lb")]), count: z.number().int().positive() },
};

const server = new McpServer({ name: "parcels", version: "1" });
for (const [name, inputSchema] of Object.entries(tools)) {
  server.registerTool(name, { description: `The ${name} tool.`, inputSchema }, () => ({ content: [] }));
}
await server.connect(new StdioServerTransport());
