"""One spelling for schemas that say the same. It shares no code with toolwatch's own normal form."""

import json
from collections.abc import Iterator
from typing import Any

# Models that hold themselves are unfolded this far.
MAX_DEPTH = 7
IGNORED = {"title", "$defs", "discriminator", "x-fastmcp-wrap-result"}
EMPTY: dict[str, list[Any]] = {
    "description": [None, ""],
    "required": [[]],
    "properties": [{}],
    "items": [{}],
    "additionalProperties": [True, {}],
}


def words(text: str | None) -> str:
    return " ".join((text or "").split())


def resolved(schema: Any, root: Any) -> Any:
    if "$ref" not in schema:
        return schema
    target = root
    for key in schema["$ref"].split("/")[1:]:
        target = target[key]
    return resolved(target, root) | {key: value for key, value in schema.items() if key != "$ref"}


def branches(schemas: list[Any], root: Any, depth: int) -> list[Any]:
    flat: list[Any] = []
    for schema in schemas:
        branch = normal_schema(schema, root, depth)
        flat += branch["anyOf"] if list(branch) == ["anyOf"] else [branch]
    by_text = {json.dumps(branch, sort_keys=True): branch for branch in flat}
    return [by_text[text] for text in sorted(by_text)]


def normal_schema(schema: Any, root: Any, depth: int = 0) -> Any:
    if not isinstance(schema, dict):
        return schema
    if depth > MAX_DEPTH:
        return {}
    result: dict[str, Any] = {}
    for key, value in resolved(schema, root).items():
        if key == "properties":
            value = {name: normal_schema(inner, root, depth + 1) for name, inner in value.items()}
        elif key in ("items", "additionalProperties", "propertyNames"):
            value = normal_schema(value, root, depth + 1)
        elif key == "prefixItems":
            value = [normal_schema(inner, root, depth + 1) for inner in value]
        elif key in ("anyOf", "oneOf"):
            value = branches(value, root, depth)
        elif key in ("required", "enum"):
            value = sorted(value, key=json.dumps)
        elif key == "const":
            key, value = "enum", [value]
        elif key == "description":
            value = words(value)
        elif isinstance(value, float) and value.is_integer():
            value = int(value)
        if key not in IGNORED and value not in EMPTY.get(key, []):
            result[key] = value
    # OpenAPI's spelling, which smolagents uses.
    if result.pop("nullable", False):
        notes = {key: result.pop(key) for key in ["description"] if key in result}
        return notes | {"anyOf": branches([result, {"type": "null"}], root, depth)}
    if len(result.get("anyOf", [])) == 1:
        return result.pop("anyOf")[0] | result
    return result


def normal_tool(tool: dict[str, Any]) -> dict[str, Any]:
    schema = tool["inputSchema"] or {"type": "object"}
    output = tool.get("outputSchema")
    return {
        "description": words(tool.get("description")),
        "input": normal_schema(schema, schema),
        "output": normal_schema(output, output),
    }


def differences(real: Any, read: Any, path: str) -> Iterator[str]:
    if isinstance(real, dict) and isinstance(read, dict):
        for key in sorted(real.keys() | read.keys()):
            yield from differences(real.get(key, "(absent)"), read.get(key, "(absent)"), f"{path}.{key}")
    elif isinstance(real, list) and isinstance(read, list) and path.endswith("Of") and len(real) == len(read):
        for position, pair in enumerate(zip(real, read, strict=True)):
            yield from differences(*pair, f"{path}.{position}")
    elif json.dumps(real, sort_keys=True) != json.dumps(read, sort_keys=True):
        yield f"{path}: the framework has {json.dumps(real)[:200]}, toolwatch {json.dumps(read)[:200]}"
