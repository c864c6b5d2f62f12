"""Episodes from JSON: one object each, or an object for each of their steps or messages."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path

from audit.i18n import tr
from audit.studies.agents.importing import react
from audit.studies.agents.importing.chat import failed_by_status, is_message, is_system, read_chat
from audit.studies.agents.importing.drafts import Draft, DraftStep, Record, number_of
from audit.studies.agents.importing.records import found_in, unknown_record, values_in

_BODY = (
    *("steps", "messages", "trajectory", "traj", "conversations", "contents"),
    *("intermediate_steps", "trace", "history"),
)
# The first three name an episode. Any other may name many, and so they count together.
_OWN_ID = ("episode", "episode_id", "trajectory_id")
_EPISODE = (
    *_OWN_ID,
    "trace_id",
    "run_id",
    "session_id",
    "conversation_id",
    "task_id",
    "instance_id",
)
_TASK = ("task", "instruction", "goal", "problem", "question")
_SUCCESS = ("success", "succeeded", "won", "solved", "resolved")
_ACTION = ("action", "act", "command", "tool")
_OBSERVATION = ("observation", "obs", "result", "output", "feedback")
_NEXT_OBSERVATION = ("next_observation", "next_obs")
_ARGUMENTS = ("action_input", "tool_input", "arguments", "args", "input")
_NO_ERROR = ("", "none", "null", "false", "0", "{}", "[]")
_NUMBER = ("step", "step_id", "turn", "t")


def episodes_in(text: str, path: Path) -> list[Draft]:
    drafts, parts = [], []
    for value, place in values_in(text, path):
        records = list(found_in(value, place, _is_known))
        if not records and place.line:
            raise place.fault(unknown_record())
        for record in records:
            if _is_part(record):
                parts.append(record)
            else:
                drafts += _whole(record)
    return drafts + [_gathered(group) for group in _by_episode(parts)]


def _is_part(record: Record) -> bool:
    """A step may bring its 'history' or 'messages', but only an episode has steps of its own."""
    if any(isinstance(record.fields.get(key), list) for key in ("steps", "trajectory")):
        return False
    acted = any(key in record.fields for key in _ACTION)
    observed = any(key in record.fields for key in (*_OBSERVATION, *_NEXT_OBSERVATION))
    return is_message(record) or (acted and (observed or _body_of(record) is None))


def _is_known(record: Record) -> bool:
    return _is_part(record) or _body_of(record) is not None


def _body_of(record: Record) -> list[object] | str | None:
    """Under 'steps', some logs give only their number."""
    bodies = (record.fields.get(key) for key in _BODY)
    return next((body for body in bodies if isinstance(body, list | str)), None)


def _whole(record: Record) -> list[Draft]:
    body, draft = _body_of(record), Draft()
    if isinstance(body, str):
        # A trace that continues a prompt lacks the '>' of its first action.
        text = f">{body}" if body.startswith(" ") and "\n>" in body else body
        found = react.episodes_in(text, lambda _: record.place)
        if body.strip(" \n>") and not found:
            raise record.place.fault(
                tr("the trace has no action; begin each with 'Action:' or with '>'")
            )
        draft = found[0] if found else draft
        draft.steps = [step for each in found for step in each.steps]
    _describe(draft, record)
    if isinstance(body, list):
        _read_parts([Record.of(_unpaired(each), record.place) for each in body], draft)
        draft.task = draft.task or record.text("input")
    draft.id = record.text("id") or _id_of(record) or record.place.entry
    if (success := record.truth(*_SUCCESS)) is not None:
        draft.success = success
    # ADaPT keeps only the sub-tasks that it solved.
    draft.partial = isinstance(body, str) and "plans" in record.fields
    return [draft]


def _unpaired(step: object) -> object:
    """LangChain gives a step as a pair of its action and its observation."""
    if isinstance(step, list) and len(step) == 2 and isinstance(step[0], dict):
        return {**step[0].get("kwargs", step[0]), "observation": step[1]}
    return step


def _id_of(record: Record) -> str:
    return record.text(*_OWN_ID) or "/".join(filter(None, map(record.text, _EPISODE)))


def _describe(draft: Draft, record: Record) -> None:
    draft.task = record.text(*_TASK) or draft.task
    if (reward := number_of(record.first("reward"))) is not None:
        draft.reward = reward


def _by_episode(parts: Sequence[Record]) -> Iterator[list[Record]]:
    keyed = any(part.key_among(_EPISODE) for part in parts)
    groups: dict[object, list[Record]] = {}
    for part in parts:
        if keyed and not part.key_among(_EPISODE):
            raise part.place.fault(tr("this step names no episode, though others do; add that"))
        # Each list of messages in a file is an episode of its own.
        holder = part.place.entry.rpartition("/")[0]
        listed = (part.place.line, holder) if part.place.entry else None
        groups.setdefault(_id_of(part) if keyed else listed, []).append(part)
    for group in groups.values():
        yield from map(_in_order, [group] if keyed else _split(group))


def _split(parts: Sequence[Record]) -> list[list[Record]]:
    """Without ids, at 'done', a new task or system message, or where the numbers restart."""
    episodes, task = [[parts[0]]], parts[0].text(*_TASK)
    for last, part in pairwise(parts):
        before, number = (number_of(each.first(*_NUMBER)) for each in (last, part))
        restarts = before is not None and number is not None and number <= before
        briefed = is_system(part) and not is_system(last)
        own = part.text(*_TASK)
        if restarts or briefed or last.truth("done") or (own and task and own != task):
            episodes.append([])
        episodes[-1].append(part)
        task = own or task
    return episodes


def _in_order(parts: list[Record]) -> list[Record]:
    by_number: dict[float, Record] = {}
    for part in parts:
        if (number := number_of(part.first(*_NUMBER))) is None or is_message(part):
            return parts
        if number in by_number:
            raise part.place.fault(
                tr("its episode has two steps {number:g}; give each run its own id", number=number)
            )
        by_number[number] = part
    return [by_number[number] for number in sorted(by_number)]


def _gathered(parts: Sequence[Record]) -> Draft:
    draft = Draft(id=_id_of(parts[0]))
    for part in parts:
        _describe(draft, part)
        if is_message(part) and (success := part.truth(*_SUCCESS)) is not None:
            draft.success = success
    _read_parts(parts, draft)
    return draft


def _read_parts(parts: Sequence[Record], draft: Draft) -> None:
    if parts and is_message(parts[0]) and not parts[0].key_among(_ACTION):
        read_chat(parts, draft)
        return
    # As Gym has it, 'obs' is then what the agent saw before it acted.
    if parts and parts[0].key_among(_NEXT_OBSERVATION):
        draft.opening = parts[0].text(*_OBSERVATION)
        draft.steps += (_step(part, _NEXT_OBSERVATION) for part in parts)
        return
    for place, part in enumerate(parts):
        if place == 0 and part.text(*_ACTION) in ("", "reset") and part.key_among(_OBSERVATION):
            draft.opening = part.text(*_OBSERVATION)
        else:
            draft.steps.append(_step(part, _OBSERVATION))
    if parts and not any(key in part.fields for part in parts for key in (*_OBSERVATION, "error")):
        raise parts[0].place.fault(tr("the steps have no 'observation'; give each what came of it"))


def _step(part: Record, results: Sequence[str]) -> DraftStep:
    if not any(key in part.fields for key in _ACTION):
        raise part.place.fault(tr("a step has no 'action'; add it, or remove the step"))
    action = f"{part.text(*_ACTION)} {part.text(*_ARGUMENTS)}"
    failed, valid = part.truth("failed", "is_error", "invalid"), part.truth("valid", "ok")
    error = part.text("error")
    erred = error.strip().lower() not in _NO_ERROR
    if failed is None and valid is not None:
        failed = not valid
    elif failed is None and "error" in part.fields:
        failed = erred
    elif failed is None:
        failed = failed_by_status(part)
    observation = part.text(*results) or (error if erred else "")
    thought = part.text("thought", "reasoning")
    return DraftStep(action, observation, thought, failed, part.truth(*_SUCCESS))
