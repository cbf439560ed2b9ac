"""Seeded modules of models and tools."""

from dataclasses import dataclass
from random import Random
from textwrap import indent

from frameworks import Framework

TOOLS_IN_A_MODULE = 6

IMPORTS = """import contextlib
import dataclasses
import enum
import pathlib
import uuid
from collections.abc import Mapping, Sequence
from datetime import date, datetime
from typing import Annotated, Any, ClassVar, Dict, Generic, List, Literal, Optional, TypeVar, Union

from pydantic import BaseModel, ConfigDict, Field, HttpUrl, PositiveInt, computed_field, conint, constr
from pydantic.alias_generators import to_camel
from typing_extensions import NotRequired, Required, TypedDict

LIMIT = 25 * 4
UNIT = "grams"
T = TypeVar("T")
"""

NAMES = ["shelf", "page_size", "due_on", "note", "sort_by", "owner_id", "max_2d", "labels", "depth", "mode"]
SENTENCES = ["The shelf to use.", "At most one: the first.", "Counted from 0 (zero).", "Größe, in cm."]
ENDINGS = [
    "",
    "Returns:\n    What was found.",
    "Raises:\n    ValueError: If it is gone.",
    "Note:\n    It is slow.",
    "Example:\n    find('a')",
    "Rules:\n    Ask first.",
]


@dataclass(frozen=True)
class Hint:
    text: str
    default: str | None = None
    # Keywords of `Field` that suit the type.
    constraints: tuple[str, ...] = ()


SIMPLE = [
    Hint("str", '"a\\tb"', ("min_length=1", "max_length=LIMIT", 'pattern=r"^\\w+$"')),
    Hint("int", "LIMIT", ("ge=0", "gt=-1", "le=LIMIT + 1", "lt=1_000", "multiple_of=5")),
    Hint("float", "-0.5", ("ge=-1.5", "lt=1e3")),
    Hint("bool", "False"),
    Hint("list[str]", '["a"]', ("min_length=1", "max_length=3")),
    Hint('Literal["up", "down"]', '"up"'),
]
OTHERS = [
    Hint("Any", "3"),
    Hint("dict", "{}"),
    Hint("list", "[]"),
    Hint("dict[str, Any]", '{"a": 1}', ("min_length=1",)),
    Hint("Literal[1, 2, 3]", "2"),
    Hint('Literal["only"]', '"only"'),
    Hint('Literal["a", 1, None]', "None"),
    Hint("tuple[int, str]", '(1, "a")'),
    Hint("set[int]"),
    Hint("date"),
    Hint("datetime"),
    Hint("uuid.UUID"),
    Hint("pathlib.Path"),
    Hint("bytes"),
    Hint("HttpUrl"),
    Hint("PositiveInt", "1"),
    Hint("conint(ge=1, le=9)", "1"),
    Hint("constr(min_length=2)", '"ab"'),
    Hint("Union[int, str]", "1"),
    Hint("str | list[str]", '"a"'),
    Hint("Annotated[int, Field(ge=1)]", "1"),
]
CONTAINERS = ["list[{}]", "List[{}]", "Sequence[{}]", "tuple[{}, ...]", "dict[str, {}]", "Dict[str, {}]"]


class Generator:
    def __init__(self, framework: Framework, seed: int) -> None:
        self.framework = framework
        self.random = Random(seed)
        self.seed = seed
        self.declared: list[Hint] = []

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def hint(self, depth: int = 0) -> Hint:
        if depth < 2 and self.chance(0.2):
            inner = self.hint(depth + 1)
            spelling = self.random.choice(["Optional[{}]", "{} | None", "Union[{}, None]"])
            return Hint(spelling.format(inner.text), "None", inner.constraints)
        if self.framework.has_simple_types or self.chance(0.4):
            return self.random.choice(SIMPLE)
        if depth < 2 and self.chance(0.25):
            return Hint(
                self.random.choice([*CONTAINERS, "Mapping[str, {}]"]).format(self.hint(depth + 1).text)
            )
        if self.declared and self.chance(0.5):
            return self.random.choice(self.declared)
        return self.random.choice(OTHERS)

    def plain_hint(self) -> str:
        """The SDK drops `Annotated` from the attributes of a returned `TypedDict` or dataclass."""
        while True:
            text = self.hint().text
            if not any(word in text for word in ["Annotated", "conint", "constr", "PositiveInt"]):
                return text

    def field_options(self, name: str, hint: Hint) -> list[str]:
        options = []
        if self.chance(0.7):
            text = self.random.choice(['f"In {UNIT}."', '"One " "two."', '"Up to %d." % LIMIT', '"A note."'])
            options.append(f"description={text}")
        if hint.constraints and self.chance(0.7):
            options.append(self.random.choice(hint.constraints))
        if self.chance(0.1):
            keyword = self.random.choice(["alias", "validation_alias", "serialization_alias"])
            options.append(f'{keyword}="{name}Alias"')
        return options

    def field(self, name: str) -> str:
        """A parameter, or a field of a model."""
        hint = self.hint()
        default = hint.default if self.chance(0.5) else None
        ending = f" = {default}" if default else ""
        if self.framework.has_simple_types or self.chance(0.45):
            return f"{name}: {hint.text}{ending}"
        if hint.constraints and self.chance(0.25):
            return f'{name}: Annotated[{hint.text}, "Said in a note."]{ending}'
        options = self.field_options(name, hint)
        if self.chance(0.5):
            return f"{name}: Annotated[{hint.text}, Field({', '.join(options)})]{ending}"
        if default:
            first = self.random.choice([default, f"default={default}", f"default_factory=lambda: {default}"])
            options.insert(0, first)
        elif self.chance(0.5):
            options.insert(0, "...")
        return f"{name}: {hint.text} = Field({', '.join(options)})"

    def names(self, least: int) -> list[str]:
        return self.random.sample(NAMES, self.random.randint(least, 4))

    def class_text(self, head: str, lines: list[str]) -> str:
        if self.chance(0.5):
            lines = ['"""A record.\n\nIt has two paragraphs.\n"""', *lines]
        return f"{head}:\n" + indent("\n".join(lines), "    ")

    def enum(self, name: str) -> str:
        base, first, second = self.random.choice(
            [
                ("str, enum.Enum", '"low"', '"high"'),
                ("enum.Enum", '"low"', "2"),
                ("enum.IntEnum", "1", "5"),
                ("enum.StrEnum", "enum.auto()", "enum.auto()"),
            ]
        )
        self.declared.append(Hint(name, f"{name}.FIRST"))
        return self.class_text(f"class {name}({base})", [f"FIRST = {first}", f"SECOND = {second}"])

    def model(self, name: str) -> str:
        models = [hint.text for hint in self.declared if hint.text.startswith("Model")]
        base = self.random.choice(models) if models and self.chance(0.4) else "BaseModel"
        lines = [self.field(field) for field in self.names(1)]
        extras = [
            'model_config = ConfigDict(extra="forbid")',
            'model_config = {"extra": "allow"}',
            "model_config = ConfigDict(alias_generator=to_camel)",
            "_cache: int = 0",
            'KIND: ClassVar[str] = "record"',
            "@computed_field\n@property\ndef total(self) -> int:\n    return 0",
            "secret: int = Field(0, exclude=True)",
        ]
        if not self.framework.refuses_recursion:
            extras.append(f'children: list["{name}"] = []')
        if self.chance(0.6):
            lines.append(self.random.choice(extras))
        self.declared.append(Hint(name))
        return self.class_text(f"class {name}({base})", lines)

    def generic_model(self) -> str:
        self.declared.append(Hint(f"Page[{self.random.choice([*SIMPLE, *self.declared[:4]]).text}]"))
        return self.class_text(
            "class Page(BaseModel, Generic[T])", ["items: list[T]", "last: T | None = None"]
        )

    def typed_dict(self, name: str) -> str:
        spellings = ["{}", "{}", "Required[{}]", "NotRequired[{}]"]
        lines = [f"{key}: {self.random.choice(spellings).format(self.plain_hint())}" for key in self.names(1)]
        self.declared.append(Hint(name))
        return self.class_text(f"class {name}(TypedDict, total={self.chance(0.6)})", lines)

    def dataclass(self, name: str) -> str:
        lines = [f"{field}: {self.plain_hint()}" for field in self.names(1)]
        lines.append(
            self.random.choice(
                ["count: int = 3", "tags: list[str] = dataclasses.field(default_factory=list)"]
            )
        )
        self.declared.append(Hint(name))
        return self.class_text(f"@dataclasses.dataclass\nclass {name}", lines)

    def docstring(self, names: list[str]) -> str:
        summary = self.random.choice(["Find a book.", "Find a book.\n\nIt searches\nevery shelf."])
        style = self.random.choice(["google", "google", "numpy", "sphinx", "plain"])
        if self.framework.needs_google_docstring:
            style = "google"
        texts = {name: self.random.choice(SENTENCES) for name in names}
        sections = [summary]
        if style == "google":
            entry = self.random.choice(["    {}: {}", "    {} (str): {}", "    {}: {}\n        It goes on."])
            if names:
                sections.append("\n".join(["Args:", *(entry.format(*pair) for pair in texts.items())]))
            sections.append(self.random.choice(ENDINGS))
        elif style == "numpy" and names:
            entries = [f"{name} : str\n    {text}" for name, text in texts.items()]
            sections.append("\n".join(["Parameters", "----------", *entries]))
        elif style == "sphinx":
            sections.append("\n".join(f":param {name}: {text}" for name, text in texts.items()))
        return '"""' + "\n\n".join(sections).strip() + '\n"""'

    def tool(self, name: str) -> str:
        framework, names = self.framework, self.names(0)
        parameters = [self.field(parameter) for parameter in names]
        has_hidden = bool(framework.hidden) and self.chance(0.3)
        if parameters and not has_hidden and not framework.mishandles_keyword_only and self.chance(0.4):
            parameters.insert(0, "*")
        else:
            parameters.sort(key=lambda parameter: " = " in parameter)
        if has_hidden:
            parameters.insert(0, self.random.choice(framework.hidden))
        options = []
        if framework.name_option and self.chance(0.2):
            options.append(f'{framework.name_option}="{name}_named"')
        if framework.description_option and self.chance(0.2):
            options.append(f'{framework.description_option}=f"Weighs in {{UNIT}}."')
        returns = " -> str"
        if framework.has_output:
            returns = self.random.choice(["", " -> None", *(f" -> {self.hint().text}" for _ in range(6))])
            # The SDK takes this class for a model with no fields, and no value fits that.
            returns = returns.replace("-> HttpUrl", "-> str")
        return (
            f"@{framework.decorator.format(', '.join(options))}\n"
            f"def {name}({', '.join(parameters)}){returns}:\n"
            + indent(f"{self.docstring(names)}\nraise NotImplementedError", "    ")
        )

    def module(self) -> str:
        parts = [IMPORTS, self.framework.header, self.enum("Level")]
        parts += [self.model(f"Model{number}") for number in range(3)]
        # These come last. pydantic gives them the settings of whichever model it meets them in first.
        parts += [self.typed_dict("Entry"), self.dataclass("Point"), self.generic_model()]
        for number in range(TOOLS_IN_A_MODULE):
            # A framework refuses some signatures, such as a `dict` in strict mode.
            declaration = indent(self.tool(f"action_{self.seed}_{number}"), "    ")
            parts.append(f"with contextlib.suppress(Exception):\n{declaration}")
        return "\n\n".join(parts) + "\n"
