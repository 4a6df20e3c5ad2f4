"""Reads the files that people edit by hand into types, reporting every fault with its line."""

import difflib
import json
import re
from collections.abc import Callable, Hashable, Iterable
from functools import cache
from types import NoneType, UnionType
from typing import Annotated, Any, ClassVar, Literal, TypeVar, Union, cast, get_args, get_origin

import msgspec
import yaml

from promptctl.core.errors import BadFile, Fault

T = TypeVar("T")
Keys = tuple[str, ...]

MAX_FILE_BYTES = 1_000_000
MAX_NESTING_MARKS = 5_000  # libyaml recurses once for each, on the C stack
FRONT_MATTER = re.compile(r"\A\s*---[^\S\n]*\n(.*?)^(?:---|\.\.\.)[^\S\n]*$\n?", re.DOTALL | re.MULTILINE)
# Text pasted from a web page brings these along unseen, and they would become part of a value.
UNSEEN = str.maketrans({"\u00a0": " ", "\u202f": " ", "\u200b": None, "\ufeff": None})
# A parser says what it expected. These say what was typed, from the line where it stopped.
SLIPS = {
    r"^\s*```": "Remove the ``` lines.",
    "[\u201c\u201d]": "Use straight quotes.",
}
YAML_SLIPS = SLIPS | {
    r"^ *\t": "Indent with spaces, not tabs.",
    r"[\[,:-]\s*[*@`%]|: [^\"'{\[]*: ": "Put the value in quotes.",
}
JSON_SLIPS = SLIPS | {r"^\s*(//|/\*|#)|\s//": "JSON has no comments.", r"'\w+'": "Use double quotes."}
BOOLEANS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


def decode(data: bytes, file: str) -> str:
    if len(data) > MAX_FILE_BYTES:
        raise BadFile([Fault(file, 1, f"is over the limit of {MAX_FILE_BYTES:,} bytes. Shorten it.")])
    if b"\0" in data:
        line = data.count(b"\n", 0, data.index(b"\0")) + 1
        raise BadFile([Fault(file, line, "is not UTF-8 text: it holds a zero byte. Save it as UTF-8.")])
    try:
        return re.sub(r"\r\n?", "\n", data.decode("utf-8-sig"))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise BadFile([Fault(file, line, "is not UTF-8 text. Save it as UTF-8.")]) from None


def split_front_matter(text: str, file: str) -> tuple[str | None, str]:
    """The front matter, padded so that its lines keep their numbers, and the text after it."""
    if match := FRONT_MATTER.match(text):
        return "\n" * text.count("\n", 0, match.start(1)) + match[1], text[match.end() :]
    if re.match(r"\s*---[^\S\n]*\n", text):
        raise BadFile([Fault(file, 1, "the front matter never ends. Close it with a line of `---`.")])
    return None, text


def parse_yaml(text: str, kind: type[T], file: str, *, foreign_keys: bool = False) -> T:
    """With `foreign_keys`, a key that is nothing like ours is taken to be another tool's and ignored."""
    text = text.translate(UNSEEN)
    if len(re.findall(r"[\[{]|[-?] ", text)) > MAX_NESTING_MARKS:
        raise BadFile([Fault(file, 1, f"has more than {MAX_NESTING_MARKS:,} lists and entries.")])
    try:
        data = yaml.load(text, _TextLoader)
    except (yaml.YAMLError, ValueError, KeyError, AttributeError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        cause = getattr(error, "problem", None) or str(error).splitlines()[0]
        line = mark.line + 1 if mark else 1
        raise BadFile(
            [Fault(file, line, f"is not valid YAML: {cause}.{_slip(text, line, YAML_SLIPS)}")]
        ) from None
    return _Reader(text, file, foreign_keys).read(data, kind)


def parse_json(text: str, kind: type[T], file: str) -> T:
    text = text.translate(UNSEEN)
    return _Reader(text, file, foreign_keys=False).read(_load_json(text, file, _Pairs), kind)


def parse_exact_json(text: str, kind: type[T], file: str) -> T:
    """For a file that some other reader takes to the letter, so that no spelling may be forgiven here."""
    try:
        return msgspec.convert(_load_json(text, file, dict), kind)
    except msgspec.ValidationError as error:
        keys = re.findall(r"\.(\w+)", str(error).partition(" - at ")[2])
        raise BadFile([Fault(file, line_of(text, *keys), f"is not valid: {error}.")]) from None


def _load_json(text: str, file: str, mapping: Callable[[list[tuple[str, Any]]], object]) -> object:
    try:
        return json.loads(text, object_pairs_hook=mapping)
    except json.JSONDecodeError as error:
        line, before = error.lineno, text[: error.pos].rstrip()
        advice = _slip(text, line, JSON_SLIPS)
        if before.endswith(",") and text[error.pos : error.pos + 1] in ("}", "]"):
            line, advice = before.count("\n") + 1, " Remove the comma after the last entry."
        raise BadFile([Fault(file, line, f"is not valid JSON: {error.msg}.{advice}")]) from None
    except (RecursionError, ValueError):
        raise BadFile([Fault(file, 1, "is nested too deeply, or holds too long a number.")]) from None


def _slip(text: str, line: int, slips: dict[str, str]) -> str:
    typed = "".join(text.split("\n")[line - 1 : line])[:1000]
    return next((f" {advice}" for pattern, advice in slips.items() if re.search(pattern, typed)), "")


def line_of(text: str, *keys: str) -> int:
    """The line of a nested key in YAML or JSON, or of the nearest key above it."""
    position = 0
    for key in keys:
        pattern = re.compile(rf"""^[^#\n]*?(?<![\w-])({re.escape(key)})["']?\s*:""", re.I | re.M)
        if found := pattern.search(text, text.rfind("\n", 0, position) + 1):
            position = found.start(1)
    return text.count("\n", 0, position) + 1


def suggestion(word: str, known: Iterable[str]) -> str:
    names = sorted(known)
    close = difflib.get_close_matches(word, names, n=1)
    return f"Did you mean `{close[0]}`?" if close else f"Choose from: {', '.join(names)}."


class _Pairs(tuple[tuple[Any, Any], ...]):
    """A mapping as it was written, so that a repeated key is seen and not silently overridden."""


class _TextLoader(yaml.CSafeLoader):
    """Leaves scalars as text for their field's type to read: YAML alone takes `010` for 8."""

    yaml_implicit_resolvers: ClassVar[dict[Any, Any]] = {  # type: ignore[misc]
        first: [resolver for resolver in resolvers if resolver[0].endswith(":null")]
        for first, resolvers in yaml.SafeLoader.yaml_implicit_resolvers.items()
    }


_TextLoader.add_constructor(
    "tag:yaml.org,2002:map", lambda loader, node: _Pairs(loader.construct_pairs(node, True))
)


class _Reader:
    def __init__(self, text: str, file: str, foreign_keys: bool) -> None:
        self.text, self.file, self.foreign_keys = text, file, foreign_keys
        self.faults: list[Fault] = []

    def read(self, data: object, kind: type[T]) -> T:
        value = self._value(data, kind, ())
        if self.faults:
            raise BadFile(self.faults)
        return cast(T, value)

    def _fault(self, keys: Keys, message: str) -> None:
        where = f"`{'.'.join(keys)}` " if keys else ""
        self.faults.append(Fault(self.file, line_of(self.text, *keys), where + message))

    def _value(self, data: object, kind: Any, keys: Keys) -> object:
        bare = get_args(kind)[0] if get_origin(kind) is Annotated else kind
        origin, arguments = get_origin(bare), get_args(bare)
        if origin in (Union, UnionType) and NoneType in arguments:
            return None if data is None else self._value(data, arguments[0], keys)
        if origin is list:
            items = data if isinstance(data, list) else [] if data is None else [data]
            return [self._value(item, arguments[0], keys) for item in items]
        if origin is dict:
            return {
                self._value(name, arguments[0], (*keys, key)): self._value(value, arguments[1], (*keys, key))
                for name, (key, value) in self._entries(data, keys, fold=" ").items()
            }
        if isinstance(bare, type) and issubclass(bare, msgspec.Struct):
            return self._struct(data, bare, keys)
        return self._scalar(data, kind, bare, keys)

    def _entries(self, data: object, keys: Keys, fold: str) -> dict[str, tuple[str, object]]:
        if data is not None and not isinstance(data, _Pairs):
            self._fault(keys, "must be a set of `key: value` entries, with a space after each colon.")
            return {}
        entries: dict[str, tuple[str, object]] = {}
        for written, value in data or ():
            key = written if isinstance(written, str) else "?"
            name = re.sub(f"[{fold}]+", "_", key.strip().lower())
            if name in entries:
                self._fault((*keys, key), "is given twice. Keep one.")
            entries[name] = key, value
        return entries

    def _struct(self, data: object, kind: type[msgspec.Struct], keys: Keys) -> object:
        before = len(self.faults)
        fields = _fields(kind)
        values = {}
        for name, (key, value) in self._entries(data, keys, fold=r"\s-").items():
            if name in fields:
                values[name] = self._value(value, fields[name].type, (*keys, key))
            elif not self.foreign_keys or difflib.get_close_matches(name, fields, cutoff=0.7):
                self._fault((*keys, key), f"is not a known key. {suggestion(name, fields)}")
        if len(self.faults) == before:
            for name in (name for name, field in fields.items() if field.required and name not in values):
                self._fault((*keys, name), "is missing. Add it.")
        try:
            return kind(**values) if len(self.faults) == before else None
        except ValueError as error:
            self._fault(keys, f"is incomplete: {error}.")
            return None

    def _scalar(self, data: object, kind: Any, bare: Any, keys: Keys) -> Hashable:
        if isinstance(data, str) and data.startswith(("\u201c", "\u2018")) and keys[-1:] != ("title",):
            self._fault(keys, "is in curly quotes, which would become part of it. Use straight quotes.")
            return None
        if isinstance(data, list | _Pairs) or data is None:
            self._fault(keys, "needs one plain value.")
            return None
        if isinstance(data, str) and bare is not str:
            word = data.strip().lower()
            data = BOOLEANS.get(word, word) if bare is bool else word
        try:
            return cast(Hashable, msgspec.convert(data, kind, strict=False))
        except msgspec.ValidationError as error:
            choices = get_args(bare) if get_origin(bare) is Literal else ()
            expected = {int: "a whole number", float: "a plain number, such as 2.5", bool: "true or false"}
            if choices:
                advice = suggestion(str(data), map(str, choices))
            elif "got" in str(error) and bare in expected:
                advice = f"Write {expected[bare]}."
            else:
                advice = f"{error}."
            self._fault(keys, f"cannot be `{str(data)[:60]}`. {advice}")
            return None


@cache
def _fields(kind: type) -> dict[str, msgspec.structs.FieldInfo]:
    return {field.name: field for field in msgspec.structs.fields(kind)}
