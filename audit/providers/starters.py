"""The two built-in models that the app offers first, and which of them this machine can hold."""

from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from audit.i18n import tr

# A container's limit, which the system's own count of free memory ignores.
_CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")


class Starter(NamedTuple):
    """A suggested built-in model.

    `seconds_a_prompt` is on 2 cores, with and without bfloat16 instructions. `warning` is the id of
    a stored sentence.
    """

    name: str
    download_gb: float
    memory_gb: float
    seconds_a_prompt: tuple[float, float]
    warning: str | None = None

    @property
    def title(self) -> str:
        return self.name.rpartition("/")[2].removesuffix("-Instruct")

    def costs(self) -> str:
        return tr(
            "{model} downloads once ({download:g} GB), and needs {memory:g} GB of free memory.",
            model=self.title,
            download=self.download_gb,
            memory=self.memory_gb,
        )

    def time_for(self, prompts: int) -> str:
        fast, slow = (max(1, round(prompts * seconds / 60)) for seconds in self.seconds_a_prompt)
        return tr(
            "On 2 processor cores, it answers {prompts:,} questions in {fast} to {slow} minutes.",
            prompts=prompts,
            fast=fast,
            slow=slow,
        )

    def why_it_does_not_fit(self) -> str | None:
        if (free := free_memory_gb()) >= self.memory_gb:
            return None
        return tr(
            "{model} needs {memory:g} GB of free memory, and this computer has {free:.1f} GB free.",
            model=self.title,
            memory=self.memory_gb,
            free=free,
        )


STARTER = Starter("HuggingFaceTB/SmolLM3-3B", 6.2, 8, (0.2, 1.1))
SMALL_STARTER = Starter(
    "HuggingFaceTB/SmolLM2-360M-Instruct",
    0.7,
    2,
    (0.03, 0.1),
    "too-small",
)
STARTERS = {starter.name: starter for starter in (STARTER, SMALL_STARTER)}


def free_memory_gb() -> float:
    import psutil

    free = psutil.virtual_memory().available
    with suppress(OSError, ValueError):  # no container, or its limit is "max"
        free = min(free, int(_CONTAINER_LIMIT.read_text()))
    return free / 1e9
