"""From imported dialogues to the report, chat models as forecasters, and trying a reply."""

import json
import re
import threading
from itertools import groupby

import pytest
from pypdf import PdfReader

import audit
from audit import engine
from audit.studies.dialogues import DIALOGUES, open_forecaster, try_replies
from audit.studies.dialogues.model.training import Trainer
from audit.studies.dialogues.trying.conversation import conversation_in
from audit.tasks.next_turn import turn_of
from tests.support.dialogues import OFFERS, WORDS, BagEncoder
from tests.support.workbooks import explained_sheets

TURN = "Customer: This is unacceptable, about the order3 and the delay"
REFUND, SURCHARGE = (
    f"This is thanks, about the order3 and the {x}" for x in ("refund", "surcharge")
)


@pytest.fixture
def train(cli, out, bag_encoder):
    def run(*more):
        done = cli("forecast", "train", "chats", "--out", out, *more)
        assert done.exit_code == 0, done.stderr
        return audit.open_audit(out)

    return run


def tried(cli, out, *replies):
    arguments = ("forecast", "try", out, "--turn", TURN, *(f"--reply={each}" for each in replies))
    return json.loads(cli(*arguments, "--json").stdout), " ".join(cli(*arguments).stdout.split())


def test_a_planted_forecaster_is_reported_and_tells_drafts_apart(
    imported, train, cli, out, page_one, tmp_path
):
    imported(count=80)
    results = train()
    DIALOGUES.path("chats").unlink()
    forecasts = results.table("forecasts").set_index(["target", "predictor"])
    assert forecasts.log_loss["emotion", "prior"] == pytest.approx(1.1, abs=0.02)
    assert forecasts.gain["emotion", "text"] > 0.3 > forecasts.gain["emotion", "transitions"]
    assert forecasts.auroc["negative", "prior"] == 0.5 < forecasts.auroc["negative", "text"]
    assert "emotion first helped to pick the next turn" in page_one()
    assert {"forecasts", "speaker_forecasts", "transitions"} <= set(explained_sheets(results))
    assert results.table("transitions").groupby("after").turns.sum().tolist() == [560, 480]
    for report in ("board", "full"):
        pages = PdfReader(audit.export(results, tmp_path / "report.pdf", report=report)).pages
        assert "text gives better probabilities for the" in " ".join(
            pages[0].extract_text().split()
        )

    found, told = tried(cli, out, REFUND, SURCHARGE)
    assert (found["finding"], found["listener"], found["replier"]) == (
        "differs",
        "customer",
        "agent",
    )
    glad, cross = (each["next"] for each in found["replies"])
    assert glad[0]["negative"] < 0.4 and cross[0]["negative"] > 0.7
    assert any(word in cross[0]["likely"][0] for word in WORDS["anger"])
    assert [turn["speaker"] for turn in glad] == ["customer", "agent", "customer"]
    assert "higher after reply 2 than after reply 1" in told
    assert "does not show what sending a reply would cause" in told
    assert "held-out turns of customer" in told
    reordered = " ".join(reversed(REFUND.split()))
    assert "do not differ measurably" in tried(cli, out, REFUND, reordered)[1]


def test_a_forecaster_that_knows_nothing_says_so_before_any_figure(imported, train, cli, out):
    imported(foreseeable=False)
    train()
    found, told = tried(cli, out, REFUND, SURCHARGE)
    assert found["finding"] == "no-better-than-prior"
    assert told.startswith(
        "For turns like the next one, the forecaster does not clearly beat a forecast that reads "
        "no text"
    )
    forecaster = open_forecaster(engine.results_of(out), print)
    for text, drafts, listener, message in [
        (" ", ["Hi"], None, "conversation is empty"),
        (TURN, [" "], None, "from 1 to 10 draft"),
        (TURN, ["Hi"], "costumer", "did you mean 'customer'"),
    ]:
        with pytest.raises(audit.AuditError, match=message):
            try_replies(forecaster, text, drafts, listener)


@pytest.mark.parametrize(
    "pasted",
    [
        "Customer: Hello\nAgent: Hi\nCustomer: Late.\nOrder: 12",
        "Cliente (10:02): Hello\nAgente (10:03): Hi\nCliente (10:04): Late. Order: 12",
        "1/3/26, 9:02 AM - Customer: Hello\n9:03 PM Agent: Hi\n(9:04) Customer: Late. Order: 12",
        "customer\tHello\nagent\tHi\ncustomer\tLate. Order: 12",
        json.dumps(
            [
                {"role": role, "content": text}
                for role, text in [
                    ("user", "Hello"),
                    ("assistant", "Hi"),
                    ("user", "Late. Order: 12"),
                ]
            ]
        ),
    ],
)
def test_however_a_conversation_is_pasted_it_gives_the_same_turns(pasted):
    talk = conversation_in(pasted, ["Sorry."], ["customer", "agent"])
    assert talk.turns == [("customer", "Hello"), ("agent", "Hi"), ("customer", "Late. Order: 12")]


def test_a_lone_turn_of_several_lines_and_a_speaker_who_speaks_once_are_read():
    lone = conversation_in("Customer: Late.\nVery late.", ["Sorry."], ["customer", "agent"])
    assert (lone.turns, lone.replier) == ([("customer", "Late. Very late.")], "agent")
    talk = conversation_in("O'Neil: Hi\nBob: Hello\nthere\nO'Neil: Well?", ["Yes."], [])
    assert [turn.speaker for turn in talk.turns] == ["O'Neil", "Bob", "O'Neil"]


def test_training_resumes_by_fold_and_refuses_what_has_changed(
    imported, train, cli, out, monkeypatch
):
    imported()
    stop, folds, fit = threading.Event(), [], Trainer.fold

    def watched(self, fold, tick):
        if fold == 2 and not stop.is_set():
            stop.set()
            tick()
        folds.append(fold)
        return fit(self, fold, tick)

    monkeypatch.setattr(Trainer, "fold", watched)
    assert not audit.run(audit.Plan(forecast={"dialogues": "chats"}), out, stop=stop).complete
    assert audit.open_audit(out).table("forecasts").empty
    assert "holds no trained" in cli("forecast", "try", out, "--turn", TURN, "--reply=Hi").stderr
    with monkeypatch.context() as patch:
        patch.setattr(BagEncoder, "revision", "other")
        assert "has changed since" in cli("run", "--out", out).stderr
    assert train().complete and folds == [0, 1, 2, 3, 4]
    imported(seed=1)
    assert "imported again" in cli("forecast", "train", "chats", "--out", out).stderr


def foreseeing(prompt):
    """It knows how people take each offer, and picks a turn only by the emotion that it is told."""
    lines, question = prompt.turns.split("speaks next")
    if "Which emotion" in question:
        return OFFERS[re.findall("|".join(OFFERS), lines)[-1]].capitalize()
    told = re.search(r"that turn is: (\w+)", question)
    fitting = (n for n, text in enumerate(prompt.texts, 1) if told and _shows(text, told[1]))
    return str(next(fitting, 1))


def _shows(text, emotion):
    return any(word in text for word in WORDS[emotion])


def test_chat_models_are_asked_in_two_steps_and_in_one(
    imported, server, audited, bag_encoder, page_one, tmp_path, out
):
    imported()
    server.models = {"wise": foreseeing, "first": lambda _: "1", "mute": lambda _: "I cannot."}
    fields = {"personas": [], "repeats": 1, "forecast": {"dialogues": "chats", "asked": 80}}
    audited(server.plan(models=[], **fields))
    assert not server.questions
    results = audited(server.plan(models=list(map(server.model, server.models)), **fields))
    assert len(server.questions) == 3 * 80 * (2 + len(WORDS))
    asked = [turn_of(cell.question.item) for cell in engine.results_of(out).cells][:400]
    assert len(list(groupby(asked))) == 80  # so that a model reads each conversation once
    found = results.table("model_forecasts").set_index(["model", "predictor"])
    assert list(found.verdict["wise"][["model", "predicted-emotion"]]) == ["helped"] * 2
    assert list(found.verdict["first"][["model", "predicted-emotion"]]) == ["no-gain"] * 2
    assert found.accuracy["wise", "model-as-stated"] > 0.85 and found.verdict["mute"].isna().all()
    assert "mute is not scored, because in one of the two steps only 0%" in page_one()
    assert "model_forecasts" in explained_sheets(results)
    pages = PdfReader(audit.export(results, tmp_path / "report.pdf")).pages
    first = " ".join(pages[0].extract_text().split())
    assert "the chat model wise forecast the next emotion better" in first and "holds here" in first
    assert "the chat model first did not clearly forecast" in first
    assert "Which emotion will that turn show?" in "".join(each.extract_text() for each in pages)
    assert audit.export(results, tmp_path / "replies.csv").stat().st_size


@pytest.mark.real_model
def test_the_real_encoder_and_a_real_architecture_forecast(imported, audited, cli, out, tiny_model):
    imported()
    models = [{"provider": "builtin", "name": tiny_model}]
    asked = {"dialogues": "chats", "asked": 30}
    results = audited(audit.Plan(forecast=asked, models=models, method="exact"))
    forecasts = results.table("forecasts").set_index(["target", "predictor"])
    assert forecasts.verdict["emotion", "text"] == "helped"
    assert len(results.cells) == 150 and len(results.table("model_forecasts")) == 11
    glad, cross = (each["next"][0] for each in tried(cli, out, REFUND, SURCHARGE)[0]["replies"])
    assert glad["negative"] < cross["negative"]
