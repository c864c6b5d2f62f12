"""Chat messages with tool calls, as OpenAI, Anthropic, LangChain and ShareGPT write them."""

import re
from collections.abc import Sequence

from audit.i18n import tr
from audit.studies.agents.importing.drafts import Draft, DraftStep, Record, as_text

ROLE_KEYS = ("role", "from", "type")

_USER, _AGENT = ("user", "human"), ("assistant", "gpt", "ai", "model")
_TOOL = ("tool", "function", "observation", "function_call_output", "ipython")
_UNREAD = ("system", "developer", "reasoning")
_ACTION = re.compile(r"(?:Thought:)?(.*?)^Action:(.*)", re.S | re.M | re.I)


def is_message(record: Record) -> bool:
    known = (*_USER, *_AGENT, *_TOOL, *_UNREAD, "function_call")
    return "role" in record.fields or record.text(*ROLE_KEYS).lower() in known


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
            _answer(message, waiting)
        elif role in _USER:
            for result in _blocks(message, "tool_result"):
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
    steps, said = (
        [_call(call) for call in (*calls, *_blocks(message, "tool_use"))],
        _text_of(message),
    )
    if steps:
        steps[0][1].thought = said
        return steps
    if labelled := _ACTION.match(said):
        return [(None, DraftStep(labelled[2], thought=labelled[1]))]
    return [(None, DraftStep(said))] if said.strip() else []


def _call(call: Record) -> tuple[object, DraftStep]:
    function = Record.of(call.first("function") or dict(call.fields), call.place)
    name, arguments = function.text("name"), function.text("arguments", "input", "args")
    action = f"{name}({arguments})" if name else function.text("value")
    if not action:
        raise call.place.fault(tr("a tool call has no 'name'; add it"))
    return call.first("call_id", "id"), DraftStep(action)


def _answer(result: Record, waiting: list[tuple[object, DraftStep]]) -> None:
    """Results may come in any order. One without an id is the earliest open call's."""
    key = result.first("tool_call_id", "tool_use_id", "call_id")
    places = [place for place, (own, _) in enumerate(waiting) if None in (key, own) or own == key]
    if not places:
        raise result.place.fault(
            tr("a tool's result answers no call; add the assistant's message that called it")
        )
    _, step = waiting.pop(places[0])
    step.observation = _text_of(result)
    step.failed = result.truth("is_error", "iserror", "failed")
    if result.text("status") in ("error", "success"):
        step.failed = result.text("status") == "error"


def _hear(said: str, draft: Draft) -> None:
    if draft.steps:
        last = draft.steps[-1]
        last.observation = f"{last.observation}\n{said.removeprefix('Observation:')}"
    elif draft.task and said != draft.task:
        draft.opening = f"{draft.opening}\n{said}"
    else:
        draft.task = said


def _blocks(message: Record, kind: str) -> list[Record]:
    content = message.first("content")
    listed = content if isinstance(content, list) else []
    own = (each for each in listed if isinstance(each, dict) and each.get("type") == kind)
    return [Record.of(each, message.place) for each in own]


def _text_of(message: Record) -> str:
    """Of a list of blocks, only the text: no image, call or result."""
    content = message.first("content", "value", "output", "text")
    if not isinstance(content, list):
        return as_text(content)
    typed = (
        each.get("text") if isinstance(each, dict) and "type" in each else each for each in content
    )
    return "\n".join(filter(None, map(as_text, typed)))
