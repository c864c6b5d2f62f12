"""A real architecture reads logs and plays the real cooking game."""

import subprocess
import time
import weakref
from random import Random

import numpy as np
import pytest
from pypdf import PdfReader

import audit
from app.program import own_command
from audit import engine
from audit.agents import Step
from audit.studies.agents import LOGS, SKILLS, plan_for_router
from audit.studies.agents.episodes import Episode
from audit.studies.agents.games.cooking import Cooking
from audit.studies.agents.games.playing import Player
from audit.studies.agents.reader import Reader
from audit.studies.agents.routing.trained import Choice
from audit.studies.agents.sections import COOKING_GAMES
from audit.studies.agents.transcript import Transcript
from audit.studies.probes import DIRECTIONS
from tests.support.agents import PROBES, needs_java, shop_log, stock_library
from tests.support.workbooks import explained_sheets


@pytest.fixture
def shop(cli, tmp_path):
    assert cli("traces", "import", shop_log(tmp_path / "a.jsonl"), "--name", "shop").exit_code == 0


def test_a_log_is_read_scored_and_reported(cli, shop, tiny_probes, out, tmp_path, page_one):
    assert cli("traces", "check", "shop", "--probes", tiny_probes, "--out", out).exit_code == 0
    LOGS.path("shop").unlink()
    results = audit.open_audit(out)
    signals = results.table("signals").set_index(["target", "features"])
    assert len(signals) == 12 and signals.auroc["next-failure", "words"] == 1
    assert signals.verdict["next-failure", "emotion"] == "no-better"
    assert "the agent's own states only if the agent is that same model" in page_one()
    assert len(results.table("steps")) == 90 and "signals" in explained_sheets(results)
    pages = PdfReader(audit.export(results, tmp_path / "report.pdf")).pages
    assert "does not clearly beat both words" in " ".join(pages[0].extract_text().split())
    assert cli("run", "--out", out).exit_code == 0
    assert "sends no prompts" in cli("compare", out, out).stderr


@pytest.mark.real_model
def test_the_shared_prefix_gives_the_states_of_plain_passes():
    stock_library()
    steps = [Step(action=f"go {n}", observation="A long hall. " * n) for n in range(4)]
    episode = Episode(task="Leave.", opening="A hall.", steps=steps)
    card, plan = DIRECTIONS.load(PROBES), plan_for_router(PROBES)
    together = Reader(card, plan, print).states(episode)
    last = Reader(card, plan, print).state(episode)
    assert together.shape == (5, 21, 3) and np.allclose(together[-1], last, atol=1e-4)
    assert not np.allclose(together[-2], last, atol=1e-4)
    narrow = plan_for_router(PROBES, plan.models[0].model_copy(update={"precision": "bfloat16"}))
    rounded = Reader(card, narrow, print).state(episode)
    assert np.allclose(rounded, last, atol=0.02) and not np.array_equal(rounded, last)


@pytest.mark.real_model
def test_a_drawn_option_follows_the_models_probabilities():
    stock_library()
    reader = Reader(DIRECTIONS.load(PROBES), plan_for_router(PROBES), print)
    prompt = reader.transcript.tokens("The coin came up: heads\nThe coin came up:")
    options, dice = ["heads", "tails", "xylophone"], Random(0)
    assert {reader.drawn(prompt, options, dice) for _ in range(15)} == {"heads", "tails"}


def test_a_long_episode_keeps_its_task_and_its_latest_step():
    transcript = Transcript(lambda text: list(text.encode()), (), 500)
    steps = [Step(action=f"go {n}", observation="x" * 10**5) for n in range(20)]
    read = [bytes(each) for each in transcript.at_each_step(Episode(task="Leave.", steps=steps))]
    assert max(map(len, read)) <= 500
    assert all(b"Leave." in each and b"go %d\n" % n in each for n, each in enumerate(read[1:]))


@pytest.mark.parametrize(
    ("model", "message"),
    [("ollama:phi4", "activations"), ("HuggingFaceTB/SmolLM2-360M-Instruct", "belong to")],
)
def test_a_model_without_activations_or_of_other_directions_is_refused(
    cli, shop, out, model, message
):
    stock_library()
    for command in (("traces", "check", "shop"), ("agent", "train")):
        refused = cli(*command, "--probes", PROBES, "--model", model, "--out", out)
        assert refused.exit_code == 2 and message in refused.stderr and not out.exists()


def test_without_java_the_error_and_the_doctor_say_how_to_get_it(cli, out, monkeypatch):
    stock_library()
    monkeypatch.setenv("PATH", "")
    refused = cli("agent", "train", "--probes", PROBES, "--out", out)
    assert refused.exit_code == 2 and not out.exists()
    assert "default-jre-headless" in refused.stderr and "default-jre" in cli("doctor").stdout


@needs_java
@pytest.mark.parametrize("name", COOKING_GAMES)
def test_the_skills_win_from_what_was_seen_when_they_are_rightly_routed(name):
    game = Cooking(name)
    try:
        player = Player(game, SKILLS.load("cooking"), 30, reader=None)
        taught = [
            player.play(seed, lambda moment: Choice(moment.advised), Random(0))
            for seed in (*range(8), 10_000, 20_000, 0)
        ]
        stubborn = player.play(0, lambda _: Choice("finish"), Random(0))
    finally:
        game.close()
    assert all(each.episode.success for each in taught) and taught[0] == taught[-1]
    assert len(stubborn.turns) == 10 and not stubborn.episode.success


@needs_java
def test_games_resume_after_a_kill(cli, tiny_probes, out, quick_training):
    def stored():
        try:
            return len(engine.contents_of(out).products.get("game", {}))
        except audit.AuditError:
            return 0

    train = ("agent", "train", "--probes", tiny_probes, "--out", str(out))
    command = own_command(*train, "--games", "30", "--most-turns", "6", "--small")
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while not stored():
        assert process.poll() is None
        time.sleep(0.02)
    process.kill()
    process.wait()
    assert not audit.open_audit(out).complete
    assert cli(*train).exit_code == 0
    assert cli("agent", "play", out, "--games", 2).exit_code == 0
    episodes = audit.open_audit(out).table("episodes").groupby("group").episode.nunique()
    assert episodes.pop("warm-up") == 30 and list(episodes) == [2] * 8


@needs_java
def test_games_hold_one_copy_of_the_model_at_a_time(tiny_probes, out, quick_training, monkeypatch):
    from audit.providers import local_model

    loaded, alive, load = weakref.WeakSet(), [], local_model.load

    def counting(*given):
        tokenizer, network = load(*given)
        loaded.add(network)
        alive.append(len(loaded))
        return tokenizer, network

    monkeypatch.setattr(local_model, "load", counting)
    sizes = {"warm_up": 10, "games": 1, "most_turns": 2, "routers": ["emotion", "prompt"]}
    assert audit.run(plan_for_router(tiny_probes, **sizes), out).complete
    assert alive == [1, 1, 1]
