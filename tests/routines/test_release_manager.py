"""A release of a server that is written with the official Python SDK."""

from harness import Repo
from recipes import SERVER, Recipe, shell, start

RECIPE = Recipe.under("You make the releases")
SETTINGS = Recipe.under("You maintain a server").files[0]


def test_the_notes_give_the_bump_and_the_reasons_and_then_the_acceptances_go(origin: Repo) -> None:
    bump, write_notes, prune = RECIPE.commands
    start(origin, {".toolwatch.yaml": SETTINGS, "server.py": SERVER})
    origin.git("tag", "v1.0.0")

    extended = SERVER.replace(
        "    return server\n", '    server.add_tool(track_v1, "cancel")\n    return server\n'
    )
    start(origin, {"server.py": extended})
    assert shell(origin, bump) == "minor\n"

    (origin.path / "server.py").write_text(extended.replace("default=1", "default=2"))
    shell(origin, "toolwatch snapshot --all && toolwatch accept --reason 'as on the label'")
    origin.commit({})
    assert shell(origin, bump) == "major\n"
    shell(origin, write_notes)
    notes = (origin.path / "notes.md").read_text()
    assert [words for words in ("cancel", "parcel_number", "as on the label") if words not in notes] == []

    shell(origin, prune)
    assert (origin.path / ".toolwatch.yaml").read_text() == SETTINGS
