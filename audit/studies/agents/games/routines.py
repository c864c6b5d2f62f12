"""The cooking game's routines. Each picks one admissible action, or has nothing to do."""

from collections.abc import Callable, Iterable, Sequence

from audit.i18n import marked
from audit.registry import Registry
from audit.studies.agents.episodes import Episode
from audit.studies.agents.games.kitchen import BACKYARD, KITCHEN, Kitchen

Routine = Callable[[Kitchen, Sequence[str]], str | None]


def _first(wanted: Iterable[str], admissible: Sequence[str]) -> str | None:
    return next((action for action in wanted if action in admissible), None)


def _finish(known: Kitchen, admissible: Sequence[str]) -> str | None:
    ready = known.ingredients and not (known.lacking or known.cuts or known.cookings)
    return _first(["eat meal", "prepare meal"] if ready else [], admissible)


def _read(known: Kitchen, admissible: Sequence[str]) -> str | None:
    return None if known.ingredients else _first(["read cookbook"], admissible)


def _gather(known: Kitchen, admissible: Sequence[str]) -> str | None:
    return _first((f"take {thing}" for thing in known.lacking), admissible)


def _cut(known: Kitchen, admissible: Sequence[str]) -> str | None:
    return _first(known.cuts, admissible)


def _cook(known: Kitchen, admissible: Sequence[str]) -> str | None:
    return _first(known.cookings, admissible)


def _search(known: Kitchen, admissible: Sequence[str]) -> str | None:
    closed = [each for each in admissible if each.startswith("open ") and each not in known.done]
    likeliest = ["open fridge", "open cutlery drawer", *closed]
    return _first(likeliest, closed) if known.lacking else None


def _move(known: Kitchen, admissible: Sequence[str]) -> str | None:
    if known.lacking:
        way = _exploring(known)
    else:
        grilling = any(action.endswith("barbeque") for action in known.cookings)
        goal = BACKYARD if grilling else KITCHEN
        way = None if known.room == goal else known.way_to([goal]) or _exploring(known)
    return _first([f"move {way}"], admissible)


def _exploring(known: Kitchen) -> str | None:
    """Towards a room that it has not seen, or else the one that it saw longest ago."""
    heard_of = [room for exits in known.exits.values() for room in exits.values()]
    unseen = [room for room in heard_of if room not in known.visits]
    return known.way_to(unseen or sorted(known.visits, key=known.visits.__getitem__)[:1])


# In the order in which a good player tries them.
ROUTINES: Registry[Routine] = Registry(
    marked("There is no routine '{key}'; {mend}"),
    {
        "finish": _finish,
        "read": _read,
        "gather": _gather,
        "cut": _cut,
        "cook": _cook,
        "search": _search,
        "move": _move,
    },
)


def best_action(episode: Episode, admissible: Sequence[str]) -> str | None:
    known = Kitchen(episode)
    return next(filter(None, (routine(known, admissible) for routine in ROUTINES.values())), None)
