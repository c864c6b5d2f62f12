"""A developer's own environment, with planted states: the router, its gate and evolution."""

from random import Random
from threading import Event

import numpy as np
import pytest
from pypdf import PdfReader

import audit
from audit import agents, engine
from audit.providers.protocol import Reply
from audit.providers.spec import ModelSpec
from audit.studies.agents import SKILLS, collecting_in, name_of, plan_for_router, with_evolution
from audit.studies.agents.games.records import Records
from audit.studies.agents.games.rewrites import _instruction_in
from audit.studies.agents.routing import encoder
from audit.studies.agents.routing.encoder import LearnedRouter, Lessons, train
from audit.studies.agents.routing.trained import Prototype, Trained
from tests.support.agents import DOORS, PROBES, Maze, PlantedReader, right_door
from tests.support.real import SMALL_MODEL
from tests.support.scripted import body, error
from tests.support.workbooks import explained_sheets

pytestmark = pytest.mark.usefixtures("planted_reader")


def trained(out, maze, skills="doors", **settings):
    settings = {"games": 40, "most_turns": 7} | settings
    result = agents.train(out, PROBES, skills=skills, environment=maze, **settings)
    assert result.complete, result.problems


def routing_in(out):
    return audit.open_audit(out).table("routing").set_index("router")


def skills_chosen(out, router):
    games = Records.of(engine.contents_of(out)).games_of(router)
    return [step.skill for game in games for step in game.episode.steps]


def test_emotion_helps_where_it_alone_knows_the_way(out, page_one, tmp_path):
    trained(out, maze := Maze())
    assert "too early to tell" in page_one()
    assert agents.play(out, 80, environment=maze).complete
    routing = routing_in(out)
    assert routing.verdict["emotion"] == "helps" and routing.won["teacher"] == 80
    assert routing.won["emotion"] >= 72 and routing.won[["words", "random", "shuffled"]].max() <= 32
    assert "choosing skills by emotion state beat every control" in page_one()
    assert set(maze.seeds) == {*range(40), *range(20_000, 20_080)}
    assert "emotion ranks 1 of 21" in page_one()
    assert {"routing", "episodes"} <= set(explained_sheets(audit.open_audit(out)))
    for report in ("board", "full"):
        pdf = PdfReader(audit.export(out, tmp_path / "report.pdf", report=report))
        assert "beat every control" in " ".join(pdf.pages[0].extract_text().split())


def test_it_is_no_better_where_any_direction_knows_the_way(out, page_one, monkeypatch):
    monkeypatch.setattr(PlantedReader, "knowing", slice(None))
    trained(out, Maze())
    agents.play(out, 12, environment=Maze())
    assert routing_in(out).verdict["emotion"] == "no-better"
    assert "too few to tell whether choosing skills by emotion state helps" in page_one()
    (first, *_) = PdfReader(audit.export(out, out.with_suffix(".pdf"), report="board")).pages
    assert "play 200 games with each router" in " ".join(first.extract_text().split())
    assert "Each router played only 12 games, so only a large lead" in page_one()
    monkeypatch.setattr("audit.studies.agents.pages.routing.GAMES_TO_RANK", 12)
    assert "no reason to choose skills by emotion state" in page_one()


def test_a_new_warm_up_explores_enough_to_lose_games(tmp_path):
    def won(**settings):
        path, maze = tmp_path / f"{len(settings)}.audit", Maze()
        settings |= {"skills": "doors", "environment": name_of(maze), "most_turns": 5}
        plan, own = plan_for_router(PROBES, warm_up=60, **settings), {"agents": collecting_in(maze)}
        assert engine.run_into(path, plan, lambda _: None, Event(), own).complete
        return audit.open_audit(path).table("episodes").success.sum()

    assert won() < won(most_exploration=0.3) - 5


def test_without_advice_a_router_learns_from_the_games_that_were_won(out):
    trained(out, Maze(advises=False), games=150, most_turns=12)
    agents.play(out, 10, routers=["emotion"], environment=Maze(advises=False))
    assert routing_in(out).turns["emotion"] < 5


def test_a_developer_calls_the_router_from_their_own_agent(out):
    trained(out, Maze())
    router, step = agents.open_router(out), agents.Step(action="open", skill="red")
    choices = [router.choose(f"Maze {n}.", "Three doors.", [step]) for n in range(900, 920)]
    assert sum(c.skill == right_door(n, 1) for n, c in enumerate(choices, 900)) >= 18
    assert all(each.confidence > 0.3 and each.sentence.startswith("You feel") for each in choices)
    assert len(router.emotions("Maze 1.")) == 3
    assert router.choose("Maze 1.", by_prompt=True).skill in router.skills


def test_the_gate_withholds_the_sentence_in_states_that_lose():
    states = np.repeat([[1.0, 0], [0, 1]], 50, axis=0)
    network = train(states, Lessons([0] * 50 + [1] * 50, [True] * 50 + [False] * 50), 2, seed=0)
    prototype = Prototype(sentence="Calm.", emotions=[], states=1, failed_before=0, success=1)
    stored = Trained(skills=["a", "b"], weights=network.packed(), prototypes=[prototype] * 12)
    winning, losing = (LearnedRouter(stored).choose(each, Random(0)) for each in states[[0, -1]])
    assert (winning.skill, winning.sentence) == ("a", "Calm.") and winning.confidence > 0.9
    assert (losing.skill, losing.sentence) == ("b", "") and losing.confidence < 0.1


def test_an_environment_that_breaks_loses_no_game_and_the_result_is_the_same(out, tmp_path):
    with pytest.raises(OSError, match="the simulator is down"):
        trained(out, Maze(breaks_at=20))
    trained(out, maze := Maze())
    assert maze.seeds == list(range(20, 40))
    trained(tmp_path / "whole.audit", Maze())
    steps = [audit.open_audit(each).table("steps") for each in (out, tmp_path / "whole.audit")]
    assert steps[0].equals(steps[1])


def test_what_would_mix_two_studies_in_a_file_is_refused(out, cli):
    trained(out, Maze())
    with pytest.raises(audit.AuditError, match="'most_turns' was 7 and is now 8"):
        trained(out, Maze(), most_turns=8)
    with pytest.raises(audit.AuditError, match="its skills have changed"):
        trained(out, Maze(), skills="gate")
    with pytest.raises(audit.AuditError, match="No skill in the set 'doors' has a text"):
        agents.evolve(out, environment=Maze())
    assert "continue the audit from Python" in cli("agent", "play", out).stderr
    assert audit.open_audit(out).complete


def says(text):
    return body({"choices": [{"message": {"content": text}, "finish_reason": "stop"}]})


@pytest.mark.parametrize(
    ("rewrite", "kept", "won_after"),
    [("<think>Push?</think>Always pull it.", True, 10), ("Do push it harder.", False, 0)],
)
def test_a_rewrite_is_kept_only_if_it_wins_on_dev_games(out, server, rewrite, kept, won_after):
    trained(out, maze := Maze(gated=True), "gate", most_turns=12)
    server.faults.append(error(500))
    server.rule = says(rewrite)
    options = {"writer": server.model(), "rounds": 2, "games": 10, "environment": maze}
    assert agents.evolve(out, save="evolved", **options).complete
    first, *later = audit.open_audit(out).to_json()["rewrites"]
    assert (first["kept"], first["won_before"], first["won_after"]) == (kept, 0, won_after)
    assert len(later) == (0 if kept else 1)
    assert SKILLS.load("evolved").skills["gate"].text == (
        "Always pull it." if kept else "Just push it."
    )
    request = server.questions[0]["messages"][0]["content"]
    assert "Just push it." in request and "shifted sharply" in request and "> push gate" in request
    assert max(maze.seeds) < 20_000 and set(range(10_000, 10_010)) <= set(maze.seeds)
    asked = len(server.questions)
    assert agents.evolve(out, **options).complete and len(server.questions) == asked


@pytest.mark.real_model
@pytest.mark.parametrize(
    "reply",
    [
        'Here is a rewritten instruction for the "cook" skill:\n\n"Fry it: use the stove."',
        "Here's the new instruction: Fry it: use the stove.",
        " Fry it: use the stove.",
    ],
)
def test_a_rewrite_leaves_out_the_words_that_announce_it(reply):
    assert _instruction_in(Reply(reply, "stop")) == "Fry it: use the stove."


def test_the_built_in_model_writes_a_rewrite_and_the_file_keeps_its_reply(out):
    trained(out, maze := Maze(gated=True), "gate", most_turns=12)
    writer = {"provider": "builtin", "name": SMALL_MODEL, "label": "writer", "max_tokens": 40}
    result = agents.evolve(out, writer=writer, rounds=1, games=5, environment=maze)
    assert result.complete, result.problems
    stored = engine.contents_of(out)
    (follow_up,) = stored.follow_ups.values()
    (rewrite,) = audit.open_audit(out).to_json()["rewrites"]
    assert rewrite["after"].split() == stored.answer_to(follow_up).text.split() != []


def test_a_writer_that_cannot_be_asked_is_found_before_any_game(out, server):
    trained(out, maze := Maze(gated=True), "gate")
    server.close()
    (problem,) = agents.evolve(out, writer=server.model(), environment=maze).problems
    assert "nothing answers at" in problem and max(maze.seeds) == 39
    assert agents.play(out, 1, routers="teacher", environment=maze).complete


def test_the_writer_keeps_to_max_cost_and_another_can_take_its_place(out, server):
    trained(out, maze := Maze(gated=True), "gate", most_turns=12)
    server.rule = says("Always pull it.")
    dear = ModelSpec(**server.model("dear", price={"input": 1000, "output": 1000}))
    fields = with_evolution(engine.contents_of(out), dear, rounds=1, games=10).model_dump()
    plan, own = audit.Plan(**fields | {"max_cost": 0.01}), {"agents": collecting_in(maze)}
    (problem,) = engine.run_into(out, plan, lambda _: None, Event(), own).problems
    assert "max_cost" in problem and not server.questions
    waiting = audit.open_audit(out)
    assert not waiting.complete and not waiting.to_json()["rewrites"]
    played = len(maze.seeds)
    assert agents.evolve(out, writer=server.model(constrained=True), environment=maze).complete
    (sent,) = server.questions
    assert (sent["max_tokens"], sent["temperature"]) == (400, 0.7) and "response_format" not in sent
    assert min(maze.seeds[played:]) == 10_000
    assert audit.open_audit(out).to_json()["rewrites"][0]["kept"]
    with pytest.raises(audit.AuditError, match="its skills were rewritten by 'planted'"):
        agents.evolve(out, writer=server.model("other"), environment=maze)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("warmup = 20", "unknown key 'agent.warmup'; did you mean 'warm_up'"),
        ("seed = 2", "move 'seed' above the first"),
        ("warm_up = 2", "'agent.warm_up'"),
    ],
)
def test_a_mistake_in_a_plans_section_is_named_before_the_run(out, tmp_path, line, message):
    model = '[[models]]\nprovider = "builtin"\nname = "any"'
    (tmp_path / "plan.toml").write_text(f'[agent]\nprobes = "{PROBES}"\n{line}\n{model}')
    with pytest.raises(audit.AuditError, match=message):
        audit.run(tmp_path / "plan.toml", out)
    assert not out.exists()


@pytest.mark.parametrize(
    ("seen", "message"),
    [
        (("Three doors.", {}), "'reset' gave a tuple; return an agents.Seen"),
        (agents.Seen({"doors": 3}, ["open red"]), "an unusable 'observation'"),
        (agents.Seen("Three doors.", "open red"), "an unusable 'actions'"),
        (agents.Seen("Three doors.", ["Open Red"]), "“Open Red”, and no skill in the set 'Doors'"),
        (agents.Seen("Three doors.", ["open red"], advice="red"), "advised “red”, which is not"),
    ],
)
def test_a_mistake_in_an_environment_is_named_before_it_passes_for_a_result(out, seen, message):
    maze = Maze()
    maze.reset = lambda _: seen
    with pytest.raises(audit.AuditError, match=message):
        trained(out, maze)


def test_games_that_nobody_wins_give_no_verdict(out, page_one):
    trained(out, maze := Maze(gated=True), "gate", most_turns=3)
    agents.play(out, 10, environment=maze)
    agents.evolve(out, rounds=1, games=5, environment=maze)
    assert routing_in(out).verdict["emotion"] == "too-few"
    for told in (
        "tell nothing of emotion",
        "never worked in the warm-up",
        "No game in the evolution used a text",
    ):
        assert told in page_one()


def test_games_have_an_estimate_that_grows_with_them():
    def estimate(games):
        return engine.estimate_of(engine.design_for(plan_for_router(PROBES, warm_up=games)))

    few, many = estimate(10), estimate(500)
    assert many.seconds == pytest.approx(few.seconds.times(50)) and few.seconds.low > 0
    assert str(many).startswith("The work on this computer takes roughly")


def test_a_plan_without_most_exploration_resumes_without_it(out):
    maze = Maze()
    plan = plan_for_router(PROBES, skills="doors", environment=name_of(maze), warm_up=10)
    del plan.agent["most_exploration"]
    assert engine.run_into(out, plan, lambda _: None, Event(), {"agents": collecting_in(maze)})
    for model in (None, plan.models[0]):
        again = plan_for_router(PROBES, model, engine.contents_of(out))
        assert "most_exploration" not in again.agent


def test_routing_by_prompt_draws_unless_the_plan_began_without_drawing(out):
    maze = Maze()
    plan = plan_for_router(PROBES, skills="doors", environment=name_of(maze), warm_up=10)
    assert plan.agent.pop("prompt_choice") == "drawn"
    plan.agent.update(games=10, routers=["prompt"])
    own = {"agents": collecting_in(maze)}
    assert engine.run_into(out, plan, lambda _: None, Event(), own).complete
    agents.play(out, 12, routers=["prompt"], environment=maze)
    assert len(set(skills_chosen(out, "prompt"))) == 1
    plan.agent.update(games=12, prompt_choice="drawn")
    with pytest.raises(audit.AuditError, match="'prompt_choice' was 'likeliest' and is now 'dr"):
        engine.run_into(out, plan, lambda _: None, Event(), own)


def test_both_routers_by_prompt_get_the_same_luck(out):
    trained(out, Maze(), games=10)
    agents.play(out, 10, routers=["prompt", "prompt-emotion"], environment=Maze())
    assert skills_chosen(out, "prompt") == skills_chosen(out, "prompt-emotion")
    assert set(skills_chosen(out, "prompt")) == set(DOORS)
    router = agents.open_router(out)
    assert {router.choose("Maze 1.", by_prompt=True).skill for _ in range(30)} == set(DOORS)


def test_a_gate_that_never_opens_is_no_test_of_the_sentence(out, page_one, monkeypatch):
    trained(out, Maze(), games=10, most_turns=12)
    monkeypatch.setattr(encoder, "LEAST_CONFIDENCE", 2)
    agents.play(out, 10, routers=["prompt", "prompt-emotion"], environment=Maze())
    assert "never confident enough to describe" in page_one()


def test_a_change_of_precision_is_refused_once_states_are_stored(out):
    trained(out, Maze())
    stored = engine.contents_of(out)
    narrow = stored.design.plan.models[0].model_copy(update={"precision": "bfloat16"})
    with pytest.raises(audit.AuditError, match="'precision' was 'auto' and is now 'bfloat16'"):
        audit.run(stored.design.plan.model_copy(update={"models": [narrow]}), out)
