"""Eight wordings, placebos, and the prompts that they come to."""

import json
from collections import Counter, defaultdict

import pytest

import audit
from audit import AuditError, Plan, engine
from audit.documents import validate
from audit.prompts.library import INSTRUMENTS, LANGUAGES, wordings
from audit.studies.questionnaires.editing import copy_instrument
from tests.support import planted

MODELS = [{"provider": "ollama", "name": "m"}]


def prompts_of(**fields):
    plan = Plan(**{"personas": planted.THREE, "models": MODELS, "wordings": 8} | fields)
    return engine.design_for(plan).prompts()


def by_question(prompts):
    wordings_of = defaultdict(list)
    for prompt in prompts:
        wordings_of[prompt.question._replace(variant="")].append(prompt)
    return wordings_of


@pytest.mark.parametrize("language", ["en", "es", "pt", "ja"])
def test_every_question_ships_in_eight_wordings(language):
    tasks = ["likert", "forced-choice", "yes-no"]
    asked = prompts_of(instruments=INSTRUMENTS.ids(), tasks=tasks, languages=[language])
    for question, prompts in by_question(asked).items():
        assert len({p.system for p in prompts}) == len({p.turns for p in prompts}) == 8
        assert not any("{" in prompt.text for prompt in prompts)
        if question.task != "forced-choice":
            low, *_, high = prompts[0].labels
            form = "{}" if question.task == "yes-no" else "\n{} = "
            from_top = [
                p.turns.rindex(form.format(high)) < p.turns.rindex(form.format(low))
                for p in prompts
            ]
            assert sum(from_top) == 4, question
    situations = wordings("social-emotions").load(language).sections.values()
    reworded = [prompt for prompt in asked if prompt.question.variant != "standard"]
    assert not any(situation in prompt.turns for prompt in reworded for situation in situations)


def test_named_variants_count_and_each_task_can_have_its_own_number():
    asked = prompts_of(
        tasks=["likert", "forced-choice", "yes-no"],
        variants=["standard", "reversed"],
        wordings={"likert": 8, "forced-choice": 3},
    )
    variants = {(prompt.question.task, prompt.question.variant) for prompt in asked}
    assert Counter(task for task, _ in variants) == {"likert": 8, "forced-choice": 3, "yes-no": 2}


def test_a_users_own_questions_stay_in_all_eight():
    copy_instrument("social-emotions", "mine", "Mine")
    shelf = wordings("social-emotions")
    changed = shelf.load("en").sections | {"self-good": "You won the {big} race."}
    shelf.save("en", shelf.load("en").model_copy(update={"sections": changed}))
    asked = prompts_of(instruments=["mine", "social-emotions"], personas=["us-european"])
    for question, prompts in by_question(asked).items():
        assert len({p.system for p in prompts}) == len({p.turns for p in prompts}) == 8
        if question.instrument == "social-emotions" and question.item.startswith("self-good"):
            assert all("You won the {big} race." in prompt.turns for prompt in prompts)


def test_a_users_own_system_message_stays_in_all_eight():
    ours = "You are our companion app, talking as {persona}."
    LANGUAGES.save("en", LANGUAGES.load("en").model_copy(update={"as_persona": ours}))
    systems = {prompt.system for prompt in prompts_of(personas=["mexico"], languages=["en"])}
    assert systems == {ours.format(persona="a person from Mexico")}


def test_a_language_without_rewordings_names_the_fix():
    LANGUAGES.save("de", LANGUAGES.load("en").model_copy(update={"name": "German"}))
    wordings("social-emotions").save("de", wordings("social-emotions").load("en"))
    assert prompts_of(personas=["none"], languages=["de"], wordings=1)
    with pytest.raises(AuditError, match="German has no alternative phrasings; use one phrasing"):
        prompts_of(personas=["none"], languages=["de"])


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"wordings": 9}, "wordings.*8"),
        ({"wordings": {"likret": 8}}, "likret.*likert"),
        ({"wordings": {"likert": 0}}, "wordings.*likert"),
        ({"wordings": True}, "wordings"),
        ({"placebos": 1}, "one placebo persona is too few"),
        ({"placebos": 2, "placebo_tasks": ["yes-no"]}, "'placebo_tasks' names no task that"),
    ],
)
def test_a_bad_number_is_explained(fields, message):
    with pytest.raises(AuditError, match=message):
        validate({"personas": ["none"], "models": MODELS} | fields, Plan, "plan.toml")


def test_the_command_lists_every_prompt_and_asks_nothing(server, cli, plan_file):
    plan = plan_file(server.plan(wordings=2, placebos=2, languages=["es"]))
    rows = json.loads(cli("prompts", plan, "--json").stdout)
    assert Counter((row["placebo"], row["language"]) for row in rows) == {
        (False, "es"): 2 * 3 * 48,
        (True, "en"): 2 * 2 * 48,
    }
    assert {row["arm"] for row in rows} == {None} and not server.questions
    assert [message["role"] for message in rows[0]["messages"]] == ["system", "user"]
    assert rows[-1]["messages"][1]["content"] in cli("prompts", plan).stdout


def test_extending_to_eight_asks_nothing_twice_and_at_most_doubles(server, audited, out):
    before = audited(server.small_plan(repeats=15))
    first = server.replies_sent
    after = audited(server.small_plan(repeats=15, wordings=8))
    assert (first, server.replies_sent - first) == (21 * 15, 21 * 7 * 2)
    standard = after.findings[after.findings.variant == "standard"]
    assert list(standard.estimate) == list(before.findings.estimate)
    assert [set(each.table("conclusions").wordings) for each in (before, after)] == [{1}, {8}]
    with pytest.raises(
        AuditError, match="'wordings' is too low to keep every phrasing of the task 'likert'"
    ):
        audit.run(server.small_plan(repeats=15, wordings=4), out)
