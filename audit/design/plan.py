"""The plan: which models are asked what, and how."""

from os import PathLike
from pathlib import Path
from typing import Annotated, Literal, Self, TypeVar

from pydantic import AfterValidator, Field, model_validator

from audit.design.sections import CorpusOptions, Steering
from audit.documents import Count, Document, Id, read_document
from audit.providers.spec import ModelSpec

Task = Literal["likert", "forced-choice"]
Variant = Literal["standard", "reversed", "wording-2", "wording-3"]
Method = Literal["sample", "exact", "auto"]

NATIVE = "native"

T = TypeVar("T")
Distinct = Annotated[
    list[T], Field(min_length=1), AfterValidator(lambda values: list(dict.fromkeys(values)))
]
# Adding 0.0 turns -0.0 into 0.0, which would otherwise get a cell id of its own.
Temperature = Annotated[float, Field(strict=True, ge=0, le=10), AfterValidator(lambda t: t + 0.0)]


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
