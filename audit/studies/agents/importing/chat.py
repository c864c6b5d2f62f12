"""Chat messages with tool calls, as the vendors and the agent frameworks write them."""

import re
from collections.abc import Sequence

from audit.i18n import tr
from audit.studies.agents.importing import react
from audit.studies.agents.importing.drafts import Draft, DraftStep, Record, as_text, snake_case

ROLE_KEYS = ("role", "from", "type")

_USER, _AGENT = ("user", "human"), ("assistant", "gpt", "ai", "model")
_TOOL = ("tool", "function", "observation", "function_call_output", "ipython")
_UNREAD = ("system", "developer", "reasoning")
_ACTION = re.compile(r"(?:Thought:)?(.*?)^Action:(.*)", re.S | re.M | re.I)
_OBSERVED = re.compile(r"^Observation ?\d*:", re.M | re.I)
_CALLS = ("tool_use", "tool_call", "function_call")
_RESULTS = ("tool_result", "function_response")
_IDS = ("tool_call_id", "tool_use_id", "call_id")
_STATUSES = {"error": True, "failed": True, "failure": True, "success": False, "ok": False}


def is_message(record: Record) -> bool:
    known = (*_USER, *_AGENT, *_TOOL, *_UNREAD, "function_call")
    return "role" in record.fields or record.text(*ROLE_KEYS).lower() in known


def is_system(record: Record) -> bool:
    return record.text(*ROLE_KEYS).lower() in ("system", "developer")


def failed_by_status(record: Record) -> bool | None:
    return _STATUSES.get(record.text("status").lower())


def read_chat(messages: Sequence[Record], draft: Draft) -> None:
    """The first user's message is the task, and each call or plain reply is a step."""
    # The calls that have no result yet, each with its id.
    waiting: list[tuple[object, DraftStep]] = []
    for message in messages:
        role = message.text(*ROLE_KEYS).lower()
        if role in _AGENT:
            waiting = _steps_of(message)
            draft.steps += (step for _, step in waiting)
        elif role == "function_call":
            waiting.append(_call(message))
            draft.steps.append(waiting[-1][1])
        elif role in _TOOL:
            for result in _blocks(message, _RESULTS) or [message]:
                _answer(result, waiting)
        elif role in _USER:
            for result in _blocks(message, _RESULTS):
                _answer(result, waiting)
            _hear(_text_of(message), draft)
        elif role not in _UNREAD:
            raise message.place.fault(
                tr("the role '{role}' is unknown; use system, user, assistant or tool", role=role)
            )


def _steps_of(message: Record) -> list[tuple[object, DraftStep]]:
    listed = message.first("tool_calls", "function_call") or []
    calls = [
        Record.of(c, message.place) for c in (listed if isinstance(listed, list) else [listed])
    ]
    # LangChain repeats a vendor's blocks as its own calls.
    steps, said = list(map(_call, calls or _blocks(message, _CALLS))), _text_of(message)
    if steps:
        steps[0][1].thought = said
        return steps
    if _OBSERVED.search(said) and (traces := react.episodes_in(said, lambda _: message.place)):
        return [(None, step) for trace in traces for step in trace.steps]
    if labelled := _ACTION.match(said):
        return [(None, DraftStep(labelled[2], thought=labelled[1]))]
    return [(None, DraftStep(said))] if said.strip() else []


def _call(call: Record) -> tuple[object, DraftStep]:
    function = Record.of(call.first("function") or dict(call.fields), call.place)
    name, arguments = (
        function.text("name", "tool_name"),
        function.text("arguments", "input", "args"),
    )
    action = f"{name}({arguments})" if name else function.text("value")
    if not action:
        raise call.place.fault(tr("a tool call has no 'name'; add it"))
    return call.first(*_IDS, "id"), DraftStep(action)


def _answer(result: Record, waiting: list[tuple[object, DraftStep]]) -> None:
    """Results may come in any order. One without an id is the earliest open call's."""
    key = result.first(*_IDS)
    places = [place for place, (own, _) in enumerate(waiting) if None in (key, own) or own == key]
    if not places:
        raise result.place.fault(
            tr("a tool's result answers no call; add the assistant's message that called it")
        )
    _, step = waiting.pop(places[0])
    step.observation = _text_of(result)
    step.failed = result.truth("is_error", "iserror", "failed")
    if step.failed is None:
        step.failed = failed_by_status(result)


def _hear(said: str, draft: Draft) -> None:
    if draft.steps:
        last = draft.steps[-1]
        last.observation = f"{last.observation}\n{said.removeprefix('Observation:')}"
    elif draft.task and said != draft.task:
        draft.opening = f"{draft.opening}\n{said}"
    else:
        draft.task = said


def _blocks(message: Record, kinds: Sequence[str]) -> list[Record]:
    """A block gives its kind as its 'type', or as the key that holds it."""
    content, found = message.first("content", "parts"), []
    for each in content if isinstance(content, list) else []:
        if isinstance(each, dict):
            block = Record.of(each, message.place)
            if snake_case(block.text("type")) in kinds:
                found.append(block)
            elif held := block.first(*kinds):
                found.append(Record.of(held, message.place))
    return found


def _text_of(message: Record) -> str:
    """Of a list of blocks, only the text: no image, call or result."""
    content = message.first("content", "parts", "value", "output", "result", "response", "text")
    if not isinstance(content, list):
        return as_text(content)
    return "\n".join(filter(None, map(_words_in, content)))


def _words_in(block: object) -> str:
    if isinstance(block, dict) and {"type", "text", *_CALLS, *_RESULTS} & set(
        map(snake_case, block)
    ):
        return as_text(block.get("text"))
    return as_text(block)
