"""The plan: which models are asked what, and how."""

import re
from os import PathLike
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeVar
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field, field_validator, model_validator

from audit.study.documents import Document, Id, read_document
from audit.study.steering import Steering

Task = Literal["likert", "forced-choice"]
Variant = Literal["standard", "reversed", "wording-2", "wording-3"]
Method = Literal["sample", "exact", "auto"]

NATIVE = "native"

T = TypeVar("T")
Distinct = Annotated[
    list[T], Field(min_length=1), AfterValidator(lambda values: list(dict.fromkeys(values)))
]
Count = Annotated[int, Field(strict=True, ge=1)]
# Adding 0.0 turns -0.0 into 0.0, which would otherwise get a cell id of its own.
Temperature = Annotated[float, Field(strict=True, ge=0, le=10), AfterValidator(lambda t: t + 0.0)]


class Price(Document):
    """Money per million tokens, in the currency of `max_cost`."""

    input: float = Field(ge=0)
    output: float = Field(ge=0)

    def of(self, tokens_in: float, tokens_out: float) -> float:
        return (self.input * tokens_in + self.output * tokens_out) / 1e6


class ModelSpec(Document):
    provider: Literal["ollama", "openai", "builtin"]
    name: str = Field(min_length=1)
    label: str = ""
    url: str | None = None
    key_env: str | None = None
    concurrency: Annotated[Count, Field(le=1024)] | None = None
    think: bool = False
    max_tokens: Count | None = None
    constrained: bool = False
    price: Price | None = None

    @model_validator(mode="before")
    @classmethod
    def _label_defaults_to_name(cls, fields: Any) -> Any:
        if isinstance(fields, dict) and "name" in fields and not fields.get("label"):
            return {**fields, "label": fields["name"]}
        return fields

    @field_validator("url")
    @classmethod
    def _plain_address(cls, url: str | None) -> str | None:
        if url is None:
            return None
        # The address is never echoed: it may be refused because it holds a key.
        try:
            parts = urlsplit(url.strip())
            usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            usable = False
        if not usable:
            raise ValueError("the address is malformed; write it like http://127.0.0.1:11434")
        if parts.username or parts.password or parts.query or parts.fragment:
            raise ValueError("the address must hold no key, password or query; use key_env")
        return url.strip().rstrip("/")

    @field_validator("key_env")
    @classmethod
    def _variable_name(cls, name: str | None) -> str | None:
        looks_like_key = name and len(name) > 30 and name != name.upper()
        if name is not None and (looks_like_key or not re.fullmatch(r"[A-Za-z_]\w*", name)):
            raise ValueError("give the name of an environment variable, never the key itself")
        return name


class CorpusOptions(Document):
    """How many of a corpus's texts are asked, and whether a ruler is trained on the others."""

    texts: Count | None = None
    trained: bool = False
    encoder: str | None = None


class Plan(Document):
    """An audit's design. `load_plan` reads one from a TOML file."""

    title: str = "Emotion audit"
    instruments: Distinct[Id] = ["social-emotions"]
    tasks: Distinct[Task] = ["likert"]
    personas: Distinct[Id]
    languages: Distinct[Id] = [NATIVE]
    temperatures: Distinct[Temperature] = [1.0]
    variants: Distinct[Variant] = ["standard"]
    method: Method = "auto"
    repeats: Count = 190
    seed: int = Field(default=1, strict=True)
    offline: bool = False
    max_requests: Count | None = None
    max_cost: float | None = Field(default=None, gt=0)
    baselines: dict[Id, Id] = Field(default_factory=dict)
    corpus: dict[Id, CorpusOptions] = Field(default_factory=dict)
    probes: list[Id] = Field(default_factory=list)
    steering: list[Steering] = Field(default_factory=list)
    models: list[ModelSpec] = Field(min_length=1)

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        labels = [model.label for model in self.models]
        for model in self.models:
            if labels.count(model.label) > 1:
                raise ValueError(f"two models are called '{model.label}'; give each its own label")
            if self.method == "exact" and model.think:
                raise ValueError(
                    f"'{model.label}' thinks first, so method 'exact' cannot measure it; "
                    "use 'sample' or 'auto'"
                )
        for section, named in (("baselines", self.baselines), ("corpus", self.corpus)):
            for instrument in named:
                if instrument not in self.instruments:
                    raise ValueError(
                        f"'{section}' names '{instrument}', which is not among the instruments; "
                        f"add it there, or remove it from '{section}'"
                    )
        return self

    def model(self, label: str) -> ModelSpec:
        return next(model for model in self.models if model.label == label)


def probes_in(plan: Plan) -> list[str]:
    """Directions that steer are read too."""
    return list(dict.fromkeys([*plan.probes, *(each.probes for each in plan.steering)]))


def corpus_options(plan: Plan, name: str) -> CorpusOptions:
    return plan.corpus.get(name, CorpusOptions())


def load_plan(path: str | PathLike[str]) -> Plan:
    """Read a plan file. Raises `AuditError`, naming the field and the mend, if it is faulty."""
    return read_document(Path(path), Plan)
