"""A new major version of a schema generator, with no change to the tools' source."""

import enum
import json
import os
from pathlib import Path
from typing import Any

import pydantic
import pydantic.v1
from harness import toolwatch


def test_zod_3_to_4_breaks_nothing() -> None:
    server = ["--", "node", f"{os.environ['TOOLWATCH_NODE_MODULES']}/../zod_server.mjs"]
    toolwatch("snapshot", "-o", "zod3.json", *server, "zod/v3")
    toolwatch("snapshot", "-o", "zod4.json", *server, "zod/v4")
    assert str(2**53 - 1) in Path("zod4.json").read_text()

    # zod 4 writes a pattern beside each format. That is unproven, so the default gate asks for a look at it.
    report = json.loads(toolwatch("diff", "zod3.json", "zod4.json", "--format", "json", status=1).stdout)
    assert report["tools_new"] == 5
    assert report["breaking"] == 0


class Speed(enum.Enum):
    """How soon it arrives."""

    SLOW = "slow"
    FAST = "fast"


def tools_by(library: Any) -> str:
    def schema(number: int) -> Any:
        fields = {"speed": (Speed, library.Field(description="The service.")), "from_": (str, ...)}
        model = library.create_model(f"Job{number}", **fields, max_kg=(int, 5))
        return model.model_json_schema() if library is pydantic else model.schema()

    return json.dumps([{"name": f"job_{number}", "inputSchema": schema(number)} for number in range(12)])


def test_pydantic_1_to_2_gives_one_entry_for_its_titles() -> None:
    Path("1.json").write_text(tools_by(pydantic.v1))
    Path("2.json").write_text(tools_by(pydantic))

    report = toolwatch("diff", "1.json", "2.json").stdout
    assert report.count("metadata edited: title") == 1
    assert all(f"job_{number}" in report for number in range(12))
    assert "job_0:" not in report
