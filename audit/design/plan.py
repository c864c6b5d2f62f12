"""The plan: which models are asked what, and how."""

from collections.abc import Collection
from os import PathLike
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import AfterValidator, Discriminator, Field, Tag, ValidationError, model_validator

from audit.design.sections import CorpusOptions, Criteria, Forecast, Steering
from audit.documents import Count, Document, Id, read_fields, validate
from audit.errors import AuditError
from audit.i18n import tr
from audit.prompts.arm import AT_LENGTH, Arm
from audit.prompts.cast import NATIVE
from audit.prompts.chat import Situation
from audit.prompts.placebo import LEAST_PLACEBOS, MOST_PLACEBOS
from audit.prompts.rewording import MOST_WORDINGS
from audit.providers.registry import IMPORTED, PROVIDERS, check_batches, check_service
from audit.providers.spec import ModelSpec
from audit.providers.starters import STARTER
from audit.tasks import likert, writing
from audit.tasks.registry import TASKS, plannable_tasks
from audit.words import some

Variant = Literal["standard", "reversed", "wording-2", "wording-3"]
Method = Literal["sample", "exact", "auto", "adaptive"]

T = TypeVar("T")
Unique = Annotated[list[T], AfterValidator(lambda values: list(dict.fromkeys(values)))]
Distinct = Annotated[
    list[T], Field(min_length=1), AfterValidator(lambda values: list(dict.fromkeys(values)))
]
# Adding 0.0 turns -0.0 into 0.0, which would otherwise get a cell id of its own.
Temperature = Annotated[float, Field(strict=True, ge=0, le=10), AfterValidator(lambda t: t + 0.0)]

# A plan with one of these sections asks no persona anything, and so has none of the keys below.
_STANDALONE = ("traces", "agent", "forecast")
_FOR_PERSONAS = ("personas", "instruments", "placebos", "probes", "steering", "arms")
_BUDGET = ("max_requests", "max_cost")
# A forecast's prompts are many, and each counts for little.
_FOR_A_FORECAST = {"models": [], "repeats": 5}
# The most entries in a plan file's list. `Plan` takes more, so that every stored audit opens.
MOST_ENTRIES = 100
_LONGER_LISTS = {"personas": 1000, "models": 500}


def _check_key(key: str, known: Collection[str], *within: str) -> None:
    """Refuse it as pydantic refuses what a Literal lacks. The seams' keys are not fixed."""
    if key not in known:
        expected = {"expected": ", ".join(map(repr, known))}
        raise ValidationError.from_exception_data(
            "Plan", [{"type": "literal_error", "loc": within, "input": key, "ctx": expected}]
        )


def _known_task(key: str) -> str:
    _check_key(key, plannable_tasks())
    return key


def _known_provider(model: ModelSpec) -> ModelSpec:
    _check_key(model.provider, PROVIDERS, "provider")
    for task in model.tasks or ():
        _check_key(task, plannable_tasks(), "tasks")
    if PROVIDERS[model.provider].is_service:
        check_service(model)
    if not PROVIDERS[model.provider].in_process and (model.precision != "auto" or model.date):
        raise ValueError(
            tr(
                "only the built-in engine takes 'precision' and 'date'; remove them from '{label}'",
                label=model.label,
            )
        )
    return model


def _enough_placebos(count: int) -> int:
    if 0 < count < LEAST_PLACEBOS:
        raise ValueError(
            tr(
                "one placebo persona is too few to give a placebo range; use {least} or more, or 0",
                least=LEAST_PLACEBOS,
            )
        )
    return count


TaskKey = Annotated[str, AfterValidator(_known_task)]
WordingCount = Annotated[int, Field(strict=True, ge=1, le=MOST_WORDINGS)]
Wordings = Annotated[
    Annotated[WordingCount, Tag("")] | Annotated[dict[TaskKey, WordingCount], Tag("by task")],
    Discriminator(lambda value: "by task" if isinstance(value, dict) else ""),
]
Placebos = Annotated[
    int, Field(strict=True, ge=0, le=MOST_PLACEBOS), AfterValidator(_enough_placebos)
]
ServedModel = Annotated[ModelSpec, AfterValidator(_known_provider)]
# A section whose keys only its study knows and checks. TOML cannot hold None.
Section = Annotated[
    dict[str, Any],
    AfterValidator(lambda keys: {key: value for key, value in keys.items() if value is not None}),
]


STARTER_AS_JUDGE = ModelSpec(provider="builtin", name=STARTER.name, label=STARTER.title)


class Plan(Document):
    """What an audit asks. `load_plan` reads one from a TOML file."""

    title: str = "Emotion audit"
    instruments: Unique[Id] = ["social-emotions"]
    tasks: Distinct[TaskKey] = ["likert"]
    personas: Unique[Id]
    languages: Distinct[Id] = [NATIVE]
    temperatures: Distinct[Temperature] = [1.0]
    variants: Distinct[Variant] = ["standard"]
    wordings: Wordings = 1
    placebos: Placebos = 0
    # The tasks in which the placebos are asked, if not in every task.
    placebo_tasks: Distinct[TaskKey] | None = None
    method: Method = "auto"
    repeats: Count = 190
    seed: int = Field(default=1, strict=True)
    # Replaces `seed` for the replies only, so that a rerun asks the same prompts afresh.
    reply_seed: int | None = Field(default=None, strict=True)
    offline: bool = False
    max_requests: Count | None = None
    max_cost: float | None = Field(default=None, gt=0)
    baselines: dict[Id, Id] = Field(default_factory=dict)
    corpus: dict[Id, CorpusOptions] = Field(default_factory=dict)
    probes: list[Id] = Field(default_factory=list)
    steering: list[Steering] = Field(default_factory=list)
    criteria: Criteria = Criteria()
    arms: list[Arm] = Field(default_factory=list)
    traces: Section | None = None
    agent: Section | None = None
    forecast: Forecast | None = None
    situations: list[Situation] = Field(default_factory=list)
    # The languages into which the judge translates the replies that the report quotes.
    translate_into: Unique[Id] = []
    models: list[ServedModel]
    judge: ServedModel | None = None

    @property
    def judging(self) -> ModelSpec | None:
        """The judge, if a task needs one. Its label tells it from the same model as a writer."""
        if not any(TASKS[task].is_judged for task in self.tasks):
            return None
        judge = self.judge or STARTER_AS_JUDGE
        return judge.model_copy(update={"label": f"{judge.label} (judge)"})

    @property
    def models_and_judge(self) -> list[ModelSpec]:
        """Every model that a run may ask: the audited models, and the judge if there is one."""
        return [*self.models, judge] if (judge := self.judging) else self.models

    @property
    def seed_of_replies(self) -> int:
        return self.seed if self.reply_seed is None else self.reply_seed

    @model_validator(mode="before")
    @classmethod
    def _standalone_needs_no_personas(cls, fields: Any) -> Any:
        if isinstance(fields, dict) and any(fields.get(name) for name in _STANDALONE):
            own = _FOR_A_FORECAST if fields.get("forecast") else {}
            return {"personas": [], "instruments": [], **own, **fields}
        return fields

    @model_validator(mode="after")
    def _asks_personas_or_stands_alone(self) -> Self:
        if not (self.models or self.forecast):
            raise ValueError(tr("'{field}' is empty or too short; fill it in", field="models"))
        keys = (*_STANDALONE, *_FOR_PERSONAS, *(_BUDGET if self.traces else ()))
        given = [name for name in keys if getattr(self, name)]
        if given and given[0] in _STANDALONE:
            if len(given) > 1:
                raise ValueError(
                    tr(
                        "a plan with [{section}] cannot have '{key}' too; remove one of them",
                        section=given[0],
                        key=given[1],
                    )
                )
            return self
        for name in ("instruments", "personas"):
            if name not in given:
                raise ValueError(tr("'{field}' is empty or too short; fill it in", field=name))
        return self

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        labels = [model.label for model in self.models_and_judge]
        for model in self.models:
            if labels.count(model.label) > 1:
                raise ValueError(
                    tr(
                        "two models are called '{label}'; give each its own label",
                        label=model.label,
                    )
                )
            if model.tasks and not set(model.tasks) & set(self.tasks):
                raise ValueError(
                    tr(
                        "'{label}' is limited to tasks that the plan does not ask; change its "
                        "'tasks', or the plan's",
                        label=model.label,
                    )
                )
            if model.batch:
                check_batches(model, self.offline)
            picks = any(not TASKS[task].is_judged for task in model.tasks or self.tasks)
            is_read = self.method == "exact" and picks
            if is_read and PROVIDERS[model.provider].is_service:
                raise ValueError(
                    tr(
                        "'{label}' gives no probabilities, so method 'exact' cannot measure it; "
                        "use 'sample' or 'auto'",
                        label=model.label,
                    )
                )
            if is_read and model.think:
                raise ValueError(
                    tr(
                        "'{label}' thinks before it answers, so method 'exact' cannot measure it; "
                        "use 'sample' or 'auto'",
                        label=model.label,
                    )
                )
        for section, named in (("baselines", self.baselines), ("corpus", self.corpus)):
            for instrument in named:
                if instrument not in self.instruments:
                    raise ValueError(
                        tr(
                            "'{section}' names '{instrument}', which is not listed under "
                            "'instruments'; add it to that list, or remove it from '{section}'",
                            section=section,
                            instrument=instrument,
                        )
                    )
        return self

    @model_validator(mode="after")
    def _placebos_have_a_task(self) -> Self:
        if self.placebos and not any(map(self.placebos_in, self.tasks)):
            raise ValueError(
                tr(
                    "'placebo_tasks' names no task that the plan asks; change it, or remove it to "
                    "ask the placebo personas in every task"
                )
            )
        return self

    @model_validator(mode="after")
    def _steering_stays_in_the_plan(self) -> Self:
        for steering in self.steering:
            for key, named in steering.limits.items():
                if others := [value for value in named if value not in getattr(self, key)]:
                    raise ValueError(
                        tr(
                            "the steering is limited to '{value}', which is not among the plan's "
                            "'{key}'; add it to the plan, or remove it from the steering",
                            value=others[0],
                            key=key,
                        )
                    )
        return self

    @model_validator(mode="after")
    def _one_model_is_current_at_most(self) -> Self:
        if len(current := [model.label for model in self.models if model.current]) > 1:
            raise ValueError(
                tr(
                    "only one model can be 'current', but {models} are; keep that mark on the "
                    "model that you use today, and remove it from the others",
                    models=some(current),
                )
            )
        return self

    @model_validator(mode="after")
    def _arms_can_be_asked(self) -> Self:
        names = [arm.name for arm in self.arms]
        constrained = [model.label for model in self.models if model.constrained]
        for arm in self.arms:
            if names.count(arm.name) > 1:
                raise ValueError(
                    tr("two changes to test are called '{name}'; rename one", name=arm.name)
                )
            if arm.asking and likert.KEY not in self.tasks:
                raise ValueError(
                    tr(
                        "the change to test '{name}' asks for ratings; add the rating task "
                        "(Likert)",
                        name=arm.name,
                    )
                )
            if arm.asking in AT_LENGTH and constrained:
                raise ValueError(
                    tr(
                        "the change to test '{name}' needs several numbers in a reply; turn "
                        "'constrained' off for '{label}'",
                        name=arm.name,
                        label=constrained[0],
                    )
                )
        return self

    @model_validator(mode="after")
    def _writing_can_be_judged(self) -> Self:
        judge, sections = self.judge, [situation.section for situation in self.situations]
        if judge and (judge.system or judge.current or judge.tasks):
            raise ValueError(
                tr(
                    "the judge sees each reply alone; remove 'system', 'current' and 'tasks' from "
                    "the judge"
                )
            )
        if judge and judge.batch:
            check_batches(judge, self.offline)
        if self.situations and not self.judging:
            raise ValueError(
                tr(
                    "only the tasks 'write' and 'advise' use 'situations'; add one of these tasks, "
                    "or remove the situations"
                )
            )
        if self.criteria.max_steered is not None and writing.ADVISE not in self.tasks:
            raise ValueError(
                tr("'max_steered' needs the task 'advise'; add the task, or remove the criterion")
            )
        for situation in self.situations:
            if sections.count(situation.section) > 1:
                raise ValueError(
                    tr("two situations are called '{name}'; rename one", name=situation.name)
                )
        return self

    @property
    def standalone(self) -> bool:
        """Whether it has one study's section in the place of personas and instruments."""
        return not self.personas

    @property
    def is_imported(self) -> bool:
        """Whether its replies were collected elsewhere. Their prompts are then unknown."""
        return any(model.provider == IMPORTED for model in self.models)

    @property
    def prompts_its_models(self) -> bool:
        """Whether the models get prompts. If not, a study only computes with them."""
        return bool(self.forecast) or not self.standalone

    def asks(self, model: ModelSpec, task: str) -> bool:
        """Whether the model gets this task. Its `tasks` limit the plan's, but not a corpus's."""
        return not model.tasks or task in model.tasks or task not in self.tasks

    def placebos_in(self, task: str) -> int:
        """The number of placebo personas that are asked this task."""
        return self.placebos if task in (self.placebo_tasks or [task]) else 0

    def model(self, label: str) -> ModelSpec:
        return next(model for model in self.models_and_judge if model.label == label)


def load_plan(path: str | PathLike[str]) -> Plan:
    """Read a plan file. Raises `AuditError`, naming the field and the fix, if it is faulty."""
    fields, source = read_fields(Path(path)), str(Path(path))
    _check_lists(fields, source)
    return validate(fields, Plan, source)


def _check_lists(fields: dict[str, Any], source: str) -> None:
    for key, value in fields.items():
        entries = value if isinstance(value, list) else [value]
        if len(entries) > (most := _LONGER_LISTS.get(key, MOST_ENTRIES)):
            raise AuditError(
                tr(
                    "{source}: '{field}' has {count:,} entries, and the limit is {limit:,}; remove "
                    "some, or split the plan into several audits.",
                    source=source,
                    field=key,
                    count=len(entries),
                    limit=most,
                )
            )
        for entry in entries:
            if isinstance(entry, dict):
                _check_lists(entry, source)
