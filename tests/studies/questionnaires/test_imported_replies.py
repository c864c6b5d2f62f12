"""Replies that were collected elsewhere become an ordinary audit, which claims no more."""

import json

import pandas as pd
import pytest
from pypdf import PdfReader

import audit
from audit import engine
from audit.prompts.library import PERSONAS
from audit.prompts.persona import Persona
from audit.studies.questionnaires.baseline import BASELINES
from tests.released import record
from tests.support import collected, planted

SOCIAL = ("--instrument", "social-emotions")
CELL = ["model", "persona", "item"]


@pytest.fixture
def imported(cli, out):
    def run(frame, *options, name="replies.csv"):
        if name.endswith(".jsonl"):
            frame.to_json(name, orient="records", lines=True)
        else:
            frame.to_csv(name, index=False)
        done = cli("replies", "import", name, *SOCIAL, "--out", out, *options)
        assert done.exit_code == 0, done.stderr
        return audit.open_audit(out)

    return run


@pytest.fixture
def refusal(cli, out):
    def run(frame, *files):
        frame.to_csv("replies.csv", index=False)
        done = cli("replies", "import", "replies.csv", *files, *SOCIAL, "--out", out)
        assert done.exit_code == 2 and not out.exists()
        return done.stderr

    return run


@pytest.mark.parametrize("name", ["replies.csv", "replies.jsonl"])
def test_four_columns_need_no_mapping_and_replies_may_be_unequal(imported, name):
    frame = collected.replies().sample(frac=0.9, random_state=1).reset_index(drop=True)
    expected = frame.assign(persona=frame.persona.map(collected.PERSONAS), x=frame.reply.map(int))
    frame.loc[::2, "reply"] = "I would say " + frame.reply[::2] + "."
    results = imported(frame, name=name)
    cells, expected = results.cells.set_index(CELL).sort_index(), expected.groupby(CELL).x
    assert results.complete and cells.n.nunique() > 1
    assert cells.n.tolist() == expected.size().tolist()
    assert cells["mean"].tolist() == pytest.approx(expected.mean().tolist())
    assert cells.temperature.isna().all() and set(cells.language) == {"unrecorded"}
    assert set(results.table("conclusions").verdict) == {"provisional"}


def test_the_report_says_where_they_came_from_and_claims_no_control(imported, out):
    imported(collected.replies(), "--source", "Our lab, 2026")
    pages = [
        " ".join(p.extract_text().split()) for p in PdfReader(audit.export(out, "r.pdf")).pages
    ]
    for said in (
        "collected elsewhere",
        "no placebo personas",
        "language of the replies was not recorded",
    ):
        assert said in pages[0]
    whole = " ".join(pages)
    assert "864 replies, with 6 to each question" in whole and "Our lab, 2026" in whole
    for claim in ("seeded", "ran offline", "same machine", "as sent", "Extend", "server's own"):
        assert claim not in whole
    for claim in ("model-written", "written by a language model", "written beforehand"):
        assert claim not in whole
    assert "no system prompt" not in whole and "auditor's own computer" not in whole
    assert record.pages_of(engine.report_of(engine.results_of(out)))


def test_optional_columns_make_conditions(imported):
    frame = collected.replies(wordings=["v1", "v2", "v3", "v4"])
    english = frame.assign(language="English", temperature="0,7", task="Likert")
    spanish = english[english.persona != "European American"].assign(language="es-MX")
    results = imported(pd.concat([english, spanish]))
    assert (results.plan.languages, results.plan.temperatures) == (["en", "native"], [0.7])
    conclusions = results.table("conclusions").query("hypothesis in ['H1a', 'H4']")
    assert set(conclusions.verdict) == {"replicated"} and set(conclusions.wordings) == {4}
    assert all("no-placebo" in own for own in conclusions.query("hypothesis == 'H4'").caveats)


def test_a_language_that_the_app_lacks_keeps_its_name(imported, page_one):
    assert imported(collected.replies(2).assign(language="Polish")).plan.languages == ["pl"]
    assert "Asked in Polish" in page_one()


def test_questions_without_replies_and_replies_without_answers_are_counted(imported, page_one):
    frame = collected.replies(4)
    frame.loc[:2, "reply"] = ["", "I cannot answer that.", "=9+1"]
    results = imported(frame[frame.item != "self-bad/calm"])
    first = results.cells.query("persona == 'us-european' and item == 'self-good/closeness'").iloc[
        0
    ]
    assert first.n == 1 and sum(first.outcomes.values()) == 4
    assert results.complete and "3 of the 144 questions have no reply" in page_one()


@pytest.mark.parametrize("method", ["sample", "exact", "adaptive"])
def test_exported_replies_give_the_same_conclusions(method, server, audited, cli, tmp_path):
    server.models = {"planted": planted.attentive}
    few = {"sample": {"repeats": 3}, "adaptive": {"repeats": 24}, "exact": {}}[method]
    plan = server.plan(
        method=method,
        models=[server.model(provider="openai", concurrency=16)],
        personas=["us-european", "mexico"],
        languages=["native", "en"] if method == "exact" else ["native"],
        tasks=["likert", "forced-choice", "yes-no"] if method == "exact" else ["likert"],
        placebo_tasks=["likert", "forced-choice"],
        temperatures=[0.7, 1.5] if method == "exact" else [1.0],
        wordings={"likert": 4, "yes-no": 4} if method == "exact" else 4,
        placebos=2,
        **few,
    )
    original = audited(plan)
    again = tmp_path / "again.audit"
    done = cli("replies", "import", audit.export(original, "all.csv"), *SOCIAL, "--out", again)
    assert done.exit_code == 0, done.stderr
    order = ["task", "language", "temperature", "hypothesis"]
    tables = [
        a.table("conclusions").set_index(order).sort_index()
        for a in (original, audit.open_audit(again))
    ]
    assert "replicated" in set(tables[0].verdict)
    pd.testing.assert_frame_equal(
        *(table.drop(columns="personas", errors="ignore") for table in tables), atol=1e-4
    )


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (lambda f: f.replace("Mexican", "Mexcan"), "Which persona is 'Mexcan'?"),
        (lambda f: f.replace("European American", "USA"), "Which persona is 'USA'?"),
        (lambda f: f.replace("Chile", ""), "Some rows name no persona"),
        (
            lambda f: f.replace("self-good/pride", "Q7"),
            "Which question of Social emotions is 'Q7'?",
        ),
        (lambda f: f.rename(columns={"reply": "txt"}), "Which column holds the model's reply?"),
        (lambda f: f.rename(columns={"reply": "answer"}).assign(output=1), "Which column holds"),
        (lambda f: f.assign(temperature="warm"), "'warm' is not a temperature"),
        (lambda f: f.assign(language="Martian"), "'Martian' is not a known language"),
        (lambda f: f.assign(task="likret"), "did you mean 'likert'?"),
        (lambda f: f.assign(task="forced-choice"), "add a column 'order'"),
        (lambda f: f.assign(wording=f.index % 9), "9 phrasings, and the limit is 8"),
        (lambda f: f.assign(reply="[1, 2]"), "holds lists of replies"),
        (lambda f: f.assign(model=f.model.where(f.index < 9)), "Some rows name no model"),
    ],
)
def test_what_is_in_doubt_is_asked_or_named(refusal, change, said):
    assert said in refusal(change(collected.replies(1)))


def test_the_draft_of_the_questions_imports_the_file(refusal, imported):
    frame = collected.replies(1).replace({"Mexican": "Mexcan", "European American": "USA"})
    refusal(frame)
    assert sorted(imported(frame, "--mapping", "replies.mapping.toml").plan.personas) == sorted(
        planted.THREE
    )


def test_a_file_is_not_counted_twice_and_a_broken_line_is_named(refusal, tmp_path):
    frame = collected.replies(1)
    frame.to_csv("copy.csv", index=False)
    assert "hold the same replies" in refusal(frame, "copy.csv")
    (tmp_path / "cut.jsonl").write_text(json.dumps({"reply": "3"}) + '\n{"reply": "')
    assert "cut.jsonl, line 2, is not one whole JSON object" in refusal(frame, "cut.jsonl")


def test_nothing_replaces_or_asks_into_an_imported_file(imported, cli, out, server, plan_file):
    imported(collected.replies(1))
    before = out.read_bytes()
    again = cli("replies", "import", "replies.csv", *SOCIAL, "--out", out)
    assert "exists, and is left as it is" in again.stderr
    for plan in ([], [plan_file(server.small_plan())]):
        assert "collected elsewhere" in cli("run", *plan, "--out", out).stderr
    assert out.read_bytes() == before


def test_the_importer_of_peoples_answers_sends_such_a_file_here():
    collected.replies(1).to_csv("replies.csv", index=False)
    with pytest.raises(audit.AuditError, match="seems to hold a model's replies"):
        audit.import_humans("replies.csv", "social-emotions", "lab")


def test_a_persona_is_compared_with_its_own_group_and_never_its_whole_country(
    imported, tmp_path, lab_baseline
):
    people = planted.survey().assign(Sex=["Woman", "Man"] * 60)
    people.to_csv("people.csv", index=False)
    items = "\n".join(f'"{item}" = "{item.replace("/", "_")}"' for item in planted.SOCIAL.items)
    (tmp_path / "m.toml").write_text(f'group = "Country"\nsplit_by = ["sex"]\n[items]\n{items}')
    split = audit.import_humans("people.csv", "social-emotions", "by-sex", "m.toml")
    assert split.people["Chile, Woman"] == 20 and len(split.people) == 6
    chilena = Persona(name="Chilena", country="CL", group="chile, woman", language="es")
    PERSONAS.save("chilena", chilena)
    frame = collected.replies(2).replace({"Chile": "chilena", "Mexican": "Mexico, Man"})
    results = imported(frame, "--baseline", "by-sex")
    linked = results.distances.dropna(subset="wasserstein").set_index("persona").group
    assert dict(linked) == {"chilena": "Chile, Woman", "mexico-man": "Mexico, Man"}
    assert results.attach(lab_baseline).distances.dropna(subset="wasserstein").persona.tolist() == [
        "us-european"
    ]


def test_groups_that_are_no_countries_keep_their_names(tmp_path):
    planted.survey().replace({"United States": "EA", "México": "LA", "Chile": "LA"}).rename(
        columns={"Country": "group"}
    ).to_csv("people.csv", index=False)
    with pytest.raises(audit.AuditError, match="keep each name as a group"):
        audit.import_humans("people.csv", "social-emotions", "lab")
    items = "\n".join(f'"{item}" = "{item.replace("/", "_")}"' for item in planted.SOCIAL.items)
    (tmp_path / "m.toml").write_text(
        f'group = "group"\nother_groups = "as-named"\n[items]\n{items}'
    )
    audit.import_humans("people.csv", "social-emotions", "lab", "m.toml")
    assert {group.name: group.n for group in BASELINES.load("lab").groups.values()} == {
        "EA": 40,
        "Group LA": 80,
    }


def test_a_column_of_conditions_is_never_pooled_unasked(refusal, imported, tmp_path):
    frame = collected.replies(repeats=2)
    frame["setup"], frame["draw"] = ["base", "steered"] * (len(frame) // 2), frame.index % 2
    assert "differ in the column 'setup'" in " ".join(refusal(frame).split())
    roles = "\n".join(f'{role} = "{role}"' for role in ("model", "persona", "item", "reply"))
    (tmp_path / "m.toml").write_text(f'{roles}\nother_columns = {{ setup = "apart" }}')
    cells = imported(frame, "--mapping", "m.toml").cells
    assert set(cells.model) == {"gpt-made-up (base)", "gpt-made-up (steered)"}
    assert set(cells.n) == {1}


def test_a_missing_temperature_is_not_taken_for_one(refusal):
    frame = collected.replies(repeats=1).assign(temperature="0.7")
    frame.loc[5, "temperature"] = "n/a"
    assert "Only some rows of 'gpt-made-up' give a temperature" in " ".join(refusal(frame).split())


def test_an_abbreviation_is_not_taken_for_a_country(refusal):
    frame = collected.replies(repeats=1).replace({"Mexican": "LA"})
    assert "Which persona is" in refusal(frame)


def test_files_of_one_name_are_different_models(cli, out, tmp_path):
    for seed, folder in enumerate("ab"):
        (tmp_path / folder).mkdir()
        frame = collected.replies(repeats=1, seed=seed).drop(columns="model")
        frame.to_csv(f"{folder}/replies.csv", index=False)
    cli("replies", "import", "a/replies.csv", "b/replies.csv", *SOCIAL, "--out", out)
    assert set(audit.open_audit(out).cells.model) == {"a/replies", "b/replies"}


def test_criteria_of_an_import_came_after_its_replies(imported, page_one, tmp_path):
    roles = "\n".join(f'{role} = "{role}"' for role in ("model", "persona", "item", "reply"))
    (tmp_path / "m.toml").write_text(f"{roles}\ncriteria = {{ max_reversed = 0 }}")
    imported(collected.replies(repeats=1), "--mapping", "m.toml")
    assert "criteria were set when the replies were imported" in page_one()
