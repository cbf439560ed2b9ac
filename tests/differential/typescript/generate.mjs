// Writes the source of an MCP server whose tools have seeded zod schemas.

/** A seeded source of choices. */
class Dice {
  constructor(seed) {
    this.state = seed;
  }

  /** A whole number from 0 to `limit - 1`. */
  below(limit) {
    this.state = (Math.imul(this.state, 1664525) + 1013904223) >>> 0;
    return Math.floor((this.state / 2 ** 32) * limit);
  }

  pick(options) {
    return options[this.below(options.length)];
  }

  /** Up to `most` of the options, joined in any order. */
  chain(options, most) {
    return Array.from({ length: this.below(most + 1) }, () => this.pick(options)).join("");
  }
}

const PRELUDE = `import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { z } from "zod";

const LIMIT = 4 * 25;
const COLOURS = ["red", "green", "blue"];
const Size = { Small: "s", Large: "l" };
const Level = { Low: 1, High: 2 };
const handler = async () => ({ content: [] });
const named = (what) => z.string().describe(\`The \${what}'s name.\`);
export const server = new McpServer({ name: "generated", version: "1.0.0" });
`;

const KEYS = ["id", "query", "limit", "tags", "mode", "filter"];
const STRING_BOUNDS = [".min(1)", ".min(3, 'Too short')", ".max(40)", ".max(LIMIT)", ".nonempty()", ".trim()"];
const STRING_FORMS = [
  ".email()", ".url()", ".uuid()", ".datetime()", ".date()", ".length(8)",
  ".regex(/^[a-z]+$/i)", ".regex(new RegExp('^a\\\\d'))", ".startsWith('a')", ".endsWith('z')",
];
const NUMBER_CHECKS = [
  ".int()", ".min(1)", ".gte(2)", ".gt(1)", ".positive()", ".nonnegative()",
  ".max(LIMIT)", ".max(50)", ".lte(70)", ".lt(60)", ".finite()",
];
const ARRAY_CHECKS = [".min(1)", ".max(9)", ".max(5)", ".nonempty()"];

class Generator {
  constructor(seed, version) {
    this.dice = new Dice(seed);
    this.version = version;
    this.constants = [];
  }

  /** One of the options that both versions have, or of those that only this version has. */
  pick(shared, byVersion = {}) {
    return this.dice.pick([...shared, ...(byVersion[this.version] ?? [])]);
  }

  /** The source of a schema, and that of a value which it accepts, if one is known. */
  scalar() {
    const { dice } = this;
    return this.pick(
      [
        [`z.string()${dice.chain(STRING_BOUNDS, 3)}`, "'abcdef'"],
        [`z.string()${dice.pick(STRING_FORMS)}`],
        [`z.number()${dice.chain(NUMBER_CHECKS, 3)}`, "10"],
        [`z.coerce.number()${dice.chain(NUMBER_CHECKS, 2)}`, "LIMIT / 10"],
        ["z.number().multipleOf(5)", "() => 15"],
        ["z.boolean()", "false"],
        ["z.coerce.boolean()", "true"],
        ["z.coerce.string()"],
        ["named('shelf')", "'top'"],
        ["z.string({ description: 'From the options.' })"],
        ["z.enum(COLOURS)", "COLOURS[0]"],
        ["z.enum([...COLOURS, 'grey']).exclude(['red'])"],
        ["z.enum(COLOURS).extract(['red', 'blue'])"],
        ["z.nativeEnum(Size)", "Size.Small"],
        ["z.nativeEnum(Level)"],
        ["z.literal('fixed')"],
        ["z.literal(3)"],
        ["z.union([z.literal('a'), z.literal('b')])"],
        ["z.string().or(z.number())"],
        ["z.any()"],
        ["z.unknown()"],
      ],
      {
        3: [["z.date()"], ["z.bigint().describe('Large.').array()"]],
        4: [
          ["z.email()"], ["z.url()"], ["z.iso.datetime()"], ["z.int().min(0)", "1"], ["z.int32()"],
          ["z.enum(Size)"], ["z.literal(['a', 'b'])"], ["z.string().meta({ title: 'Note', examples: ['a'] })"],
        ],
      },
    );
  }

  container(depth) {
    const inner = () => this.type(depth - 1);
    const tagged = (tag) => `z.object({ kind: z.literal('${tag}'), ${tag}: ${this.field(depth - 1)} })`;
    const make = this.pick(
      [
        () => `z.array(${inner()})${this.dice.chain(ARRAY_CHECKS, 2)}`,
        () => `${inner()}.describe('One item.').array()`,
        () => this.object(depth - 1),
        () => this.object(depth - 1),
        () => `z.record(z.string(), ${inner()})`,
        () => `z.record(z.enum(COLOURS), ${inner()})`,
        () => `z.tuple([${inner()}, ${inner()}])`,
        () => `z.union([z.array(${inner()}), ${this.object(depth - 1)}])`,
        () => `z.discriminatedUnion('kind', [${tagged("left")}, ${tagged("right")}])`,
        () => `z.object({ left: ${inner()} }).and(z.object({ right: ${inner()} }))`,
        () => `z.preprocess((value) => value, ${inner()})`,
      ],
      { 3: [() => `z.record(${inner()})`], 4: [() => `z.partialRecord(z.enum(COLOURS), ${inner()})`] },
    );
    return make();
  }

  /** A schema of a value that must be there. */
  type(depth) {
    return depth > 0 && this.dice.below(3) === 0 ? this.container(depth) : this.scalar()[0];
  }

  field(depth, isOutput = false) {
    const [schema, value] = depth > 0 && this.dice.below(3) === 0 ? [this.container(depth)] : this.scalar();
    const modifiers = [".optional()", ".optional()", ".nullable()", ".nullish()"];
    // zod nests a union inside its wrappers, and `diff` tells a description there from one on the parameter.
    if (!/^z\.(union|discriminatedUnion|preprocess|string\(\)\.or)\(/.test(schema)) {
      modifiers.push(".describe('A field.')");
    }
    if (value !== undefined) {
      modifiers.push(`.default(${value})`, `.default(${value})`, `.catch(${value})`);
      modifiers.push(...(this.version === 4 ? [`.prefault(${value})`] : []));
    }
    const endings = [".refine(() => true)", ".refine((value) => value !== undefined)", ".brand('B')", ".readonly()"];
    if (!isOutput && depth === MAX_DEPTH) {
      endings.push(".transform((value) => value)");
    }
    return schema + this.dice.chain(modifiers, 3) + (this.dice.below(5) === 0 ? this.dice.pick(endings) : "");
  }

  /** The source of a shape, which has the keys `id` and `query` and some more. */
  shape(depth, isOutput = false) {
    const keys = KEYS.slice(0, 2 + this.dice.below(depth + 1));
    return `{ ${keys.map((key) => `${key}: ${this.field(depth, isOutput)}`).join(", ")} }`;
  }

  object(depth) {
    const shape = this.shape(depth);
    const start = this.pick([`z.object(${shape})`, `z.object(${shape})`, `z.strictObject(${shape})`], {
      4: [`z.looseObject(${shape})`],
    });
    const methods = [
      ".strict()", ".passthrough()", ".strip()", ".catchall(z.number())", ".describe('An object.')",
      ".partial()", ".partial({ id: true })", ".required()", ".required({ id: true })",
      ".pick({ id: true })", ".extend({ id: z.number(), more: z.string().optional() })",
      ".merge(z.object({ other: z.boolean() }))", ".merge(z.object({ id: z.string() }).passthrough())",
    ];
    const omission = this.dice.below(6) === 0 ? ".omit({ query: true })" : "";
    return this.constant(start + omission + this.dice.chain(methods, 3));
  }

  /** Gives the schema a name at the top of the file. */
  constant(schema) {
    const name = `schema${this.constants.length}`;
    this.constants.push(`const ${name} = ${schema};`);
    return name;
  }

  tool(name) {
    const shape = () => this.shape(MAX_DEPTH);
    const object = () => this.object(MAX_DEPTH);
    const configured = (config) => `server.registerTool("${name}", { description: "A tool.", ${config} }, handler);`;
    const oddRoots = [".refine(() => true)", ".transform((value) => value)", ".optional()", ".or(z.object({}))"];
    const make = this.dice.pick([
      () => `server.tool("${name}", "A tool.", ${shape()}, handler);`,
      () => `server.tool("${name}", ${shape()}, { readOnlyHint: true }, handler);`,
      () => `server.tool("${name}", "A tool.", ${object()}.shape, handler);`,
      () => `server.tool("${name}", "A tool.", ${this.dice.pick(["", "{}, ", "{ title: 'Title' }, "])}handler);`,
      () => configured(`inputSchema: ${shape()}`),
      () => configured(`inputSchema: { ...${object()}.shape, last: ${this.field(MAX_DEPTH)} }`),
      () => configured(`inputSchema: ${object()}`),
      () => configured(`inputSchema: ${object()}, title: "Title", annotations: { destructiveHint: false }`),
      () => configured(`inputSchema: ${object()}${this.dice.pick(oddRoots)}`),
      () => configured(`inputSchema: ${shape()}, outputSchema: ${this.shape(1, true)}`),
    ]);
    return make();
  }
}

const MAX_DEPTH = 2;

/** The source of a module that exports `server`, with `count` tools. `version` is zod's: 3 or 4. */
export function generateServer(seed, version, count) {
  const generator = new Generator(seed, version);
  const tools = Array.from({ length: count }, (_, position) => generator.tool(`tool_${position}`));
  return [PRELUDE, ...generator.constants, ...tools, ""].join("\n");
}
