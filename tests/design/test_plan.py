import pytest
from hypothesis import given
from hypothesis import strategies as st

import audit
from audit.design.plan import Plan
from audit.documents import fields_in, to_toml, validate
from audit.providers.spec import ModelSpec

MODEL = '\n[[models]]\nprovider = "ollama"\nname = "phi4"\n'
PLAN = 'personas = ["mexico"]\n'


def load(tmp_path, text, encoding="utf-8"):
    (tmp_path / "plan.toml").write_bytes(text.encode(encoding))
    return audit.load_plan(tmp_path / "plan.toml")


def test_defaults(tmp_path):
    plan = load(tmp_path, PLAN + MODEL)
    assert (plan.tasks, plan.languages, plan.temperatures) == (["likert"], ["native"], [1.0])
    assert (plan.method, plan.repeats, plan.models[0].label) == ("auto", 190, "phi4")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('personna = ["mexico"]' + MODEL, "unknown key 'personna'; did you mean 'personas'"),
        (PLAN + MODEL + "concurency = 2", r"'models\[1\].concurency'; did you mean 'concurrency'"),
        (PLAN + MODEL + "repeats = 2", "move 'repeats' above"),
        (PLAN + 'tasks = ["likret"]' + MODEL, "cannot be 'likret'; did you mean 'likert'"),
        (PLAN + "repeats = 0" + MODEL, "'repeats' should be 1 or more"),
        (PLAN + "repeats = true" + MODEL, "'repeats' should be a whole number"),
        (PLAN + "temperatures = [nan]" + MODEL, r"temperatures\[1\]"),
        ('personas = "mexico"' + MODEL, "square brackets"),
        ("personas = []" + MODEL, "'personas' is empty"),
        ('personas = ["../x"]' + MODEL, "not a usable name"),
        (PLAN, "'models' is missing"),
        (PLAN + MODEL + MODEL, "give each its own label"),
        (PLAN + MODEL + 'url = "localhost:11434"', "write it like http://"),
        (PLAN + 'method = "exact"' + MODEL + "think = true", "thinks before it answers"),
        ("personas = [mexico]", "not valid TOML.*line 1"),
    ],
)
def test_a_fault_names_the_file_the_field_and_the_fix(tmp_path, text, message):
    with pytest.raises(audit.AuditError, match=f"plan.toml.*{message}"):
        load(tmp_path, text)


@pytest.mark.parametrize(
    "line", ['key_env = "sk-secret-123"', 'url = "https://me:sk-secret-123@example.test"']
)
def test_a_key_in_a_plan_is_refused_and_not_repeated(tmp_path, line):
    with pytest.raises(audit.AuditError) as refusal:
        load(tmp_path, PLAN + MODEL + line)
    assert "secret" not in str(refusal.value)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("title", ["Emoción en México", "Noë Sünî-Diçgôbé", "Emoção"])
def test_any_editors_encoding(tmp_path, encoding, title):
    text = (f'title = "{title}"\n' + PLAN + MODEL).replace("\n", "\r\n")
    assert load(tmp_path, text, encoding).title == title


@given(
    st.builds(
        Plan,
        title=st.text(st.characters(codec="utf-8", exclude_characters="\r"), min_size=1),
        personas=st.lists(st.sampled_from(["mexico", "none"]), min_size=1),
        temperatures=st.lists(st.floats(0, 10), min_size=1),
        repeats=st.integers(1, 10**6),
        seed=st.integers(-(2**63), 2**63 - 1),
        models=st.just([ModelSpec(provider="openai", name="m", price={"input": 0, "output": 2})]),
    )
)
def test_a_saved_plan_reads_back_the_same(plan):
    assert validate(fields_in(to_toml(plan), "plan"), Plan, "plan") == plan


VALUES = st.sampled_from(["1", "-1", "1.5", '"x"', '""', "[]", "[1]", '["x"]', "[[]]", "{}", "inf"])


@given(st.sampled_from([*Plan.model_fields, *ModelSpec.model_fields]), VALUES, st.booleans())
def test_any_value_anywhere_loads_or_is_explained(key, value, in_model):
    line = f"{key} = {value}\n"
    try:
        text = PLAN + MODEL + line if in_model else line + PLAN + MODEL
        plan = validate(fields_in(text, "p"), Plan, "p")
    except audit.AuditError as error:
        assert "\n" not in str(error) and ";" in str(error)
    else:
        assert plan.models[0].label
