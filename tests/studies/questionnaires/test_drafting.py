"""A questionnaire from a survey file's labels, and the user's own things."""

from pathlib import Path

import pandas as pd
import pyreadstat
import pytest

import audit
from audit import AuditError
from audit.prompts.library import INSTRUMENTS, translations
from audit.studies.questionnaires import Owned, delete, drafts_from, owned, rename, statement_from
from audit.studies.questionnaires.baseline import baseline_names, load_baseline
from audit.tabular import Overrides, read_table
from tests.studies.questionnaires.test_plain import IN_SPANISH
from tests.support import help_seeking
from tests.support.help_seeking import SCALE, TEXTS


def first_draft(path):
    return drafts_from(read_table(Path(path), Overrides()))[0]


@pytest.mark.parametrize(
    ("name", "write"), [("a.sav", pyreadstat.write_sav), ("a.dta", pyreadstat.write_dta)]
)
def test_labels_give_the_instruction_the_items_and_the_scale(name, write):
    draft = first_draft(help_seeking.labelled(name, write))
    assert (draft.instruction, draft.scale, draft.first) == ("How much do you agree?", SCALE, 1)
    assert [each.text for each in draft.items.values()] == list(TEXTS.values())
    assert [key for key, each in draft.items.items() if each.reverse] == ["Q2"]
    assert (draft.missing, draft.recoded) == (["9"], {})


@pytest.mark.parametrize("answers", ["numbers", "words", "both"])
def test_a_qualtrics_export_gives_them_too(answers):
    people = help_seeking.people()
    spelt = {"numbers": "{n}", "words": "{label}", "both": "{n} - {label}"}[answers]
    values = {n: spelt.format(n=n, label=label.capitalize()) for n, label in enumerate(SCALE, 1)}
    table = pd.DataFrame({"ResponseId": "R_1", "Finished": 1, "Q1": people.country})
    labels = ["Response ID", "Finished", "Which country do you live in?"]
    for n, (key, text) in enumerate(TEXTS.items(), 1):
        table[f"Q2_{n}"] = people[key].map(values)
        labels.append(f"How much do you agree? - {text}")
    head = pd.DataFrame([labels, ['{"ImportId":"x"}'] * len(labels)], columns=table.columns)
    pd.concat([head, table]).to_csv("q.csv", index=False)
    draft = first_draft("q.csv")
    assert [each.text for each in draft.items.values()] == list(TEXTS.values())
    assert [label.lower() for label in draft.scale] == ([""] * 5 if answers == "numbers" else SCALE)


@pytest.mark.parametrize(
    ("labels", "given", "scale", "recoded"),
    [
        (
            {1: "never", 5: "always", -9: "Refused"},
            [1, 3, 5, -9],
            ["never", "", "", "", "always"],
            {},
        ),
        (
            {-1: "no", 0: "maybe", 1: "yes"},
            [-1, 0, 1, 1],
            ["no", "maybe", "yes"],
            {"-1": 1, "0": 2, "1": 3},
        ),
        (
            {1: "a", 2: "b", 4: "c", 8: "d"},
            [1, 2, 4, 8],
            list("abcd"),
            {"1": 1, "2": 2, "4": 3, "8": 4},
        ),
    ],
)
def test_odd_codes_become_a_scale(labels, given, scale, recoded):
    table = pd.DataFrame({"a": given, "b": given})
    pyreadstat.write_sav(table, "a.sav", variable_value_labels={"a": labels, "b": labels})
    draft = first_draft("a.sav")
    assert (draft.scale, draft.recoded) == (scale, recoded) and draft.doubts


def test_a_file_without_ratings_says_so():
    Path("a.csv").write_text("name,age\n" + "".join(f"n{i},{i * 7}\n" for i in range(90)))
    with pytest.raises(AuditError, match="holds ratings on a scale"):
        first_draft("a.csv")


def test_a_pasted_line_loses_its_number_and_keeps_its_key():
    assert statement_from("12. I hide my feelings. (R)").model_dump() == {
        "text": "I hide my feelings.",
        "reverse": True,
        "tags": [],
    }
    assert statement_from("2 friends are enough").text == "2 friends are enough"


def test_renaming_and_deleting_leave_audits_whole(server, audited, out):
    server.models = {"planted": help_seeking.model}
    plan = server.plan(instruments=[help_seeking.save()], personas=["japan"], method="exact")
    translations("help").save("es", IN_SPANISH)
    help_seeking.people().to_csv("lab.csv", index=False)
    before = audited(plan).attach(audit.import_humans("lab.csv", "help", "lab").name).to_json()
    questionnaire, baseline = owned()
    rename(questionnaire, "Asking for help")
    rename(baseline, "study-1")
    assert (
        INSTRUMENTS.load("help").name == "Asking for help"
        and load_baseline("study-1").name == "study-1"
    )
    with pytest.raises(AuditError, match="a baseline that ships"):
        rename(Owned("baseline", "study-1", "study-1"), "isear")
    for thing in owned():
        delete(thing)
    assert not owned() and not translations("help").ids() and baseline_names() == ["isear"]
    assert audited(plan).to_json() == before
