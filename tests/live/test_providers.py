"""`provider-rejects` against the providers' own code, offline, on generated schemas."""

import json
import os
import random
import subprocess
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pydantic
import pytest
from google.genai import types
from harness import toolwatch

Schema = dict[str, Any]
Edit = Callable[[Schema], object]
ROUNDS = 400


def valid(rng: random.Random, depth: int, closed: bool, found: list[Schema]) -> Schema:
    """An object that the provider takes. Each schema in it goes into `found`."""
    properties = {}
    for name in rng.sample(["city", "page", "tags", "owner"], rng.randint(1, 3)):
        own: Schema = {"type": rng.choice(["string", "integer", "number", "boolean"])}
        match rng.randrange(6):
            case 0 if depth:
                own = valid(rng, depth - 1, closed, found)
            case 1:
                own = {"type": "array", "items": own}
            case 2:
                own = {"anyOf": [own, {"type": "null"}]}
            case 3:
                own = {"type": "string", "enum": ["a", "b"], "description": "A letter."}
        properties[name] = own
        found.append(own)
    closing = {"additionalProperties": False} if closed else {}
    return {"type": "object", "properties": properties, "required": list(properties), **closing}


def setting(key: str, value: Any) -> Edit:
    return lambda schema: schema.update({key: value})


def dropping(key: str) -> Edit:
    return lambda schema: schema.pop(key, None)


def on_objects(edit: Edit) -> Edit:
    return lambda schema: "properties" in schema and edit(schema)


HARMLESS = [setting("description", "Words."), setting("title", "Title"), setting("minItems", 1)]
OPENAI = [
    *map(dropping, ["additionalProperties", "required", "items"]),
    on_objects(setting("additionalProperties", True)),
    on_objects(lambda schema: schema["properties"].update(extra={"type": "string"})),
    on_objects(lambda schema: schema["properties"].update(city=True)),
    on_objects(lambda schema: schema["required"].append("ghost")),
    setting("not", {"type": "null"}),
    setting("uniqueItems", True),
    setting("minProperties", 1),
    setting("contentEncoding", "base64"),
    setting("if", {"type": "string"}),
    setting("$ref", "https://example.com/other.json"),
]
GEMINI = [
    setting("const", "a"),
    setting("$schema", "https://json-schema.org/draft/2020-12/schema"),
    setting("exclusiveMinimum", 0),
    setting("examples", ["a"]),
    setting("uniqueItems", True),
    setting("multipleOf", 2),
    setting("type", ["string", "null"]),
    setting("enum", [1, 2]),
    setting("nullable", True),
    setting("maxLength", 9),
]
MCP = [
    dropping("type"),
    setting("type", "array"),
    setting("type", ["object", "null"]),
    on_objects(lambda schema: schema["properties"].update(city=True)),
    dropping("required"),
]


def by_node(judge: str) -> Callable[[list[Schema]], list[bool]]:
    def refused(schemas: list[Schema]) -> list[bool]:
        command = ["node", f"{os.environ['TOOLWATCH_NODE_MODULES']}/../judge.mjs", judge]
        verdicts: list[bool] = json.loads(
            subprocess.check_output(command, input=json.dumps(schemas), text=True)
        )
        return verdicts

    return refused


def by_genai(schemas: list[Schema]) -> list[bool]:
    def refuses(schema: Schema) -> bool:
        try:
            types.FunctionDeclaration.model_validate({"name": "job", "parameters": schema})
        # A list of types fails before it is validated.
        except (pydantic.ValidationError, AttributeError):
            return True
        return False

    return [refuses(schema) for schema in schemas]


def rows_by_toolwatch(provider: str, schemas: list[Schema]) -> list[set[str]]:
    subprocess.run(["git", "init", "--quiet"], check=True)
    Path(".toolwatch.yaml").write_text(f"providers: [{provider}]")
    for number, schema in enumerate(schemas):
        Path(f"{number}.json").write_text(json.dumps({"name": f"job_{number}", "inputSchema": schema}))
    rows: list[set[str]] = [set() for _ in schemas]
    for change in json.loads(toolwatch("check", "--format", "json", status=1).stdout)["changes"]:
        rows[int(Path(change["file"]).stem)].update(change["details"].get("rows", []))
    return rows


@pytest.mark.parametrize(
    ("provider", "judge", "edits", "enforced"),
    [
        ("openai-strict", by_node("openai"), OPENAI, {"O2", "O3", "O5", "OS1", "OS2", "OS3", "OS5"}),
        ("gemini", by_genai, GEMINI, {"G3", "G4", "G7"}),
        ("mcp", by_node("mcp"), MCP, {"M1", "M2"}),
    ],
)
def test_the_judge_refuses_exactly_the_schemas_that_toolwatch_does(
    provider: str, judge: Callable[[list[Schema]], list[bool]], edits: list[Edit], enforced: set[str]
) -> None:
    schemas = []
    for seed in range(ROUNDS):
        rng, found = random.Random(seed), list[Schema]()
        schemas.append(valid(rng, 2, provider == "openai-strict", found))
        rng.choice(edits + HARMLESS)(rng.choice([schemas[-1], rng.choice(found)]))

    refused = judge(schemas)
    verdicts = zip(schemas, refused, rows_by_toolwatch(provider, schemas), strict=True)
    assert [(schema, rows) for schema, own, rows in verdicts if own != bool(rows & enforced)] == []
    assert ROUNDS / 10 < sum(refused) < ROUNDS * 9 / 10
