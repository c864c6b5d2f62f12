from tests.support import toy


def test_a_toy_study_and_task_reach_the_window(auditor, server, audited, out, monkeypatch):
    toy.register(monkeypatch.setitem)
    monkeypatch.setattr("app.gui.helper.processes.prepare_child", toy.start_helper)
    audited(toy.plan_on(server))
    window = auditor.launch()
    assert window.design.tasks.boxes["at-once"].text() == "All at once"
    auditor.open(out)
    assert "It minds the weather." in auditor.reads(auditor.turn_to("summary"))
    assert "The sun cheers it by 5." in auditor.reads(auditor.turn_to("weather"))
    assert "All at once: findings and tests" in auditor.reads(auditor.turn_to("findings"))
