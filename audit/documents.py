"""Reading and writing the TOML files that people edit, with errors that they can act on."""

import json
import logging
import re
import tomllib
import typing
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Annotated, Any, TypeVar

import tomli_w
from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    PlainSerializer,
    PlainValidator,
    ValidationError,
)
from pydantic_core import ErrorDetails

from audit.errors import AuditError, suggest
from audit.files import backing_up, is_shipped, replacing
from audit.i18n import as_stored, from_stored, marked, tr
from audit.words import opening, printable

MOST_BYTES = 5_000_000
MOST_LEVELS = 50
# The most digits in a number. A 128-bit seed has 39.
MOST_DIGITS = 40

# A closing quote is optional, so that a missing one is not looked for again and again.
_TEXT_OR_COMMENT = re.compile(
    r'"""(?:\\.|[^\\])*?(?:"{3,5}|\\?\Z)|"(?:\\.|[^"\\\n])*+"?'
    r"|'''.*?(?:'{3,5}|\Z)|'[^'\n]*+'?|#[^\n]*+",
    re.DOTALL,
)
_LONG_DOTTED_KEY = re.compile(rf"\.(?:[ \t]*+[\w-]++[ \t]*+\.){{{MOST_LEVELS}}}")
_TOO_DEEP = marked(
    "{source} nests lists or tables more than {most} levels deep; remove the extra levels."
)
_TOO_LONG = marked("{source} holds a number of more than {most} digits; shorten that number.")

_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"),
    *("cp1250", "cp1251", "cp1252", "cp1254", "cp1256", "cp932", "cp949", "gb18030", "big5hkscs"),
)
# Whole cells and lines in plain ASCII, which are the same in most encodings.
_PLAIN = re.compile(rb'(?<=[\t\n",;])[\t-~]*[\t\n",;]')
_LINE_CHARACTERS = 100
_WHOLE = marked("{source}: '{field}' should be a whole number; correct it.")
_NUMBER = marked("{source}: '{field}' should be a number; correct it.")
_BOOLEAN = marked("{source}: '{field}' should be true or false; correct it.")
# What a field must be, by pydantic's error type.
_DEMANDS = {
    **dict.fromkeys(("int_type", "int_parsing", "int_from_float"), _WHOLE),
    **dict.fromkeys(("float_type", "float_parsing", "finite_number"), _NUMBER),
    **dict.fromkeys(("bool_type", "bool_parsing"), _BOOLEAN),
    "string_type": marked("{source}: '{field}' should be a text in quotes; correct it."),
    "greater_than": marked("{source}: '{field}' should be greater than {gt}; correct it."),
    "greater_than_equal": marked("{source}: '{field}' should be {ge} or more; correct it."),
    "less_than": marked("{source}: '{field}' should be less than {lt}; correct it."),
    "less_than_equal": marked("{source}: '{field}' should be {le} or less; correct it."),
}


class Document(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


D = TypeVar("D", bound=Document)


# Ids become file names, so they are kept to characters that every system allows.
_ID = re.compile(r"[^\W_][\w.-]{0,79}")


def is_id(name: str) -> bool:
    return bool(_ID.fullmatch(name))


def check_id(name: str) -> str:
    if not is_id(name):
        raise ValueError(
            tr("'{name}' is not a usable name; use letters, digits and hyphens", name=name)
        )
    return name


def check_name(name: str) -> str:
    """`check_id` for a name that was typed, not read from a document."""
    if not is_id(name):
        raise AuditError(
            tr("'{name}' is not a usable name; use letters, digits and hyphens.", name=name)
        )
    return name


def _as_text(stored: Any) -> str:
    if not isinstance(text := from_stored(stored), str):
        raise ValueError(tr("a note is damaged"))
    return text


# A field of a document that may hold a message.
Sentence = Annotated[str, PlainValidator(_as_text), PlainSerializer(as_stored, when_used="json")]
Id = Annotated[str, AfterValidator(check_id)]
Count = Annotated[int, Field(strict=True, ge=1)]


def read_bytes(path: Path, most: int = -1) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(most)
    except OSError as error:
        raise AuditError(
            tr(
                "{path} cannot be read ({reason}); check the path.",
                path=path,
                reason=error.strerror,
            )
        ) from error


def encoding_of(raw: bytes, source: Path) -> str:
    """Detect which Windows text encoding `raw` has. docs/formats.md compares the libraries.

    chardet sees each distinct non-plain part once: a single name would be lost among a survey's
    numbers.
    """
    import chardet

    telling = b"".join(dict.fromkeys(_PLAIN.split(raw)))
    found = chardet.detect(
        telling, max_bytes=len(telling) + 1, include_encodings=_ENCODINGS, compat_names=False
    )["encoding"]
    if found is None:
        raise _not_text(source)
    return found


def line_to_check(lines: Iterable[str]) -> str | None:
    """The first words that a wrong encoding would garble."""
    if (line := next((line for line in lines if not line.isascii()), None)) is None:
        return None
    first = next(place for place, letter in enumerate(line) if not letter.isascii())
    return opening(line[max(0, first - 30) :], _LINE_CHARACTERS)


def read_document(path: Path, kind: type[D]) -> D:
    return validate(read_fields(path), kind, str(path))


def read_fields(path: Path) -> dict[str, Any]:
    return fields_in(read_text(path), str(path))


def read_text(path: Path) -> str:
    raw = read_bytes(path, MOST_BYTES + 1)
    if len(raw) > MOST_BYTES:
        raise AuditError(
            tr(
                "{path} is larger than the limit of {limit:,.0f} MB; check that it is the right "
                "file, or shorten it.",
                path=path,
                limit=MOST_BYTES / 1e6,
            )
        )
    encoding = "utf-8" if is_shipped(path) else encoding_of(raw, path)
    try:
        text = raw.decode(encoding)
    except UnicodeError:
        raise _not_text(path) from None
    if not encoding.startswith("utf") and (line := line_to_check(text.splitlines())):
        _tell_once(path, encoding, line)
    return text


@cache
def _tell_once(path: Path, encoding: str, line: str) -> None:
    """Log a warning about a guessed encoding. Python prints it if logging is not configured."""
    message = tr(
        "{file} was read as {encoding} text. Check the letters in “{line}”; if they are wrong, "
        "save the file as UTF-8.",
        file=path.name,
        encoding=encoding,
        line=printable(line),
    )
    logging.getLogger("audit").warning(message)


def _not_text(source: Path) -> AuditError:
    return AuditError(
        tr("{source} is not text in a known encoding; save it as UTF-8.", source=source)
    )


def fields_in(text: str, source: str) -> dict[str, Any]:
    text = re.sub(r"\r\n?", "\n", text)
    # tomllib's time and memory grow with the square of a dotted key's length.
    if _LONG_DOTTED_KEY.search(_TEXT_OR_COMMENT.sub("x", text)):
        raise AuditError(tr(_TOO_DEEP, source=source, most=MOST_LEVELS))
    try:
        fields = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise AuditError(
            tr(
                "{source} is not valid TOML: {reason}; check the quotes and brackets there.",
                source=source,
                reason=error,
            )
        ) from error
    except RecursionError:
        raise AuditError(tr(_TOO_DEEP, source=source, most=MOST_LEVELS)) from None
    except ValueError:  # Python's own limit on a number's digits
        raise AuditError(tr(_TOO_LONG, source=source, most=MOST_DIGITS)) from None
    _check_values(fields, source)
    return fields


def read_json(path: Path) -> Any:
    """Read a JSON file that the app wrote. Raises ValueError if it is not JSON."""
    try:
        value = json.loads(read_bytes(path))
    except RecursionError:
        raise AuditError(tr(_TOO_DEEP, source=path, most=MOST_LEVELS)) from None
    _check_values(value, str(path))
    return value


def _check_values(document: object, source: str) -> None:
    level, too_large = [document], 10**MOST_DIGITS
    for _ in range(MOST_LEVELS + 1):
        if any(isinstance(value, int) and abs(value) >= too_large for value in level):
            raise AuditError(tr(_TOO_LONG, source=source, most=MOST_DIGITS))
        level = [
            inner
            for value in level
            if isinstance(value, (dict, list))
            for inner in (value.values() if isinstance(value, dict) else value)
        ]
    if level:
        raise AuditError(tr(_TOO_DEEP, source=source, most=MOST_LEVELS))


def validate(fields: Mapping[str, Any], kind: type[D], source: str) -> D:
    try:
        return kind.model_validate(fields)
    except ValidationError as error:
        # A misspelt key also leaves the right one missing; the misspelling is the cause.
        first = min(error.errors(), key=lambda problem: problem["type"] != "extra_forbidden")
        raise AuditError(_explain(first, kind, source)) from None


def to_toml(document: Document) -> str:
    fields = document.model_dump(mode="json", exclude_none=True)
    filled = {key: value for key, value in fields.items() if value not in ({}, [], "")}
    return tomli_w.dumps(filled, multiline_strings=True)


def write_document(path: Path, document: Document, heading: str = "") -> None:
    comment = "".join(f"# {line}\n" for line in heading.splitlines())
    with backing_up(path), replacing(path) as scratch:
        scratch.write_text(comment + to_toml(document), encoding="utf-8")


def _explain(problem: ErrorDetails, kind: type[Document], source: str) -> str:
    location = problem["loc"]
    field = "".join(f"[{p + 1}]" if isinstance(p, int) else f".{p}" for p in location).lstrip(".")
    match problem["type"]:
        case "extra_forbidden" if len(location) > 1 and location[-1] in kind.model_fields:
            return tr(
                "{source}: '{field}' is in the wrong place; move '{key}' above the first "
                "[section].",
                source=source,
                field=field,
                key=location[-1],
            )
        case "extra_forbidden":
            fix = suggest(str(location[-1]), _keys_at(kind, location[:-1]))
            return tr("{source}: unknown key '{field}'; {fix}", source=source, field=field, fix=fix)
        case "missing":
            return tr("{source}: '{field}' is missing; add it.", source=source, field=field)
        case "literal_error":
            known = re.findall(r"'([^']*)'", problem["ctx"]["expected"])
            wrong = str(problem["input"])
            return tr(
                "{source}: '{field}' cannot be '{wrong}'; {fix}",
                source=source,
                field=field,
                wrong=wrong,
                fix=suggest(wrong, known),
            )
        case "too_short" | "string_too_short":
            return tr(
                "{source}: '{field}' is empty or too short; fill it in.", source=source, field=field
            )
        case "list_type":
            return tr(
                "{source}: '{field}' must be a list; put it in square brackets.",
                source=source,
                field=field,
            )
        case "value_error" if field:
            return tr(
                "{source}: in {field}, {problem}.",
                source=source,
                field=repr(field),
                problem=problem["ctx"]["error"],
            )
        case "value_error":
            return tr("{source}: {problem}.", source=source, problem=problem["ctx"]["error"])
    if demanded := _DEMANDS.get(problem["type"]):
        return tr(demanded, source=source, field=field, **problem.get("ctx", {}))
    # pydantic's own words, which are English.
    demand = problem["msg"].removeprefix("Input ")
    return tr(
        "{source}: '{field}' {demand}; correct it.", source=source, field=field, demand=demand
    )


def _keys_at(kind: type[BaseModel], location: Sequence[int | str]) -> list[str]:
    for part in location:
        if isinstance(part, str) and part in kind.model_fields:
            kind = _model_within(kind.model_fields[part].annotation) or kind
    return list(kind.model_fields)


def _model_within(annotation: object) -> type[BaseModel] | None:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return annotation
    return next(filter(None, map(_model_within, typing.get_args(annotation))), None)
