"""The few settings of each kind of run on an agent."""

from collections.abc import Sequence

from PySide6.QtWidgets import QComboBox, QDialog, QSpinBox, QWidget

from app.gui.widgets.parts import choice, column, dialog_buttons, form, label
from app.gui.widgets.ticks import Ticks
from audit.i18n import tr
from audit.providers import ModelSpec
from audit.studies.agents import (
    COOKING_GAMES,
    LEAST_GAMES_A_ROUND,
    LEAST_WARM_UP,
    LOGS,
    MOST_GAMES,
    MOST_GAMES_A_ROUND,
    MOST_ROUNDS,
    MOST_TURNS,
    ROUTERS,
    SKILLS,
    USUAL_GAMES,
    Agent,
    Evolution,
    game_name,
    router_name,
)
from audit.studies.probes import DIRECTIONS


class _Settings(QDialog):
    def lay_out(self, title: str, note: str, fields: dict[str, QWidget]) -> None:
        self.setWindowTitle(title)
        buttons = dialog_buttons(self, tr("Run"), self.accept)
        self.setLayout(column(label(note), form(fields), None, buttons))
        self.resize(680, 240)


class CheckSettings(_Settings):
    def __init__(self, parent: QWidget, log: str) -> None:
        super().__init__(parent)
        self.log, self.probes = choice(tr("Log"), ((n, n) for n in LOGS.names())), _directions()
        self.log.setCurrentIndex(max(0, self.log.findData(log)))
        note = tr(
            "The model that the directions were built from reads the log. We test how well its "
            "emotion state signals failures, compared with the words alone, random directions and "
            "shuffled states. The state belongs to the model that reads, so it is your agent's "
            "state only if your agent is that model."
        )
        self.lay_out(tr("Check a log"), note, {tr("Log"): self.log, tr("Directions"): self.probes})


class TrainSettings(_Settings):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        usual = Agent(probes="any")
        self.probes, self.skills = _directions(), choice(tr("Skills"), SKILLS.names().items())
        self.skills.setCurrentIndex(max(0, self.skills.findData(usual.skills)))
        self.game = choice(tr("Game"), ((key, game_name(key)) for key in COOKING_GAMES))
        self.games = _count(usual.warm_up, LEAST_WARM_UP, MOST_GAMES)
        self.turns = _count(usual.most_turns, 1, MOST_TURNS)
        note = tr(
            "A router chooses which skill an agent uses at each turn. It learns from warm-up games "
            "of a cooking game. The game with one room is faster. If the games may take over 15 "
            "minutes, a short test run tells you how long before they start. You can pause at any "
            "time. Afterwards, test the router under Other studies."
        )
        fields: dict[str, QWidget] = {
            tr("Directions"): self.probes,
            tr("Skills"): self.skills,
            tr("Game"): self.game,
            tr("Warm-up games"): self.games,
            tr("Max. turns per game"): self.turns,
        }
        self.lay_out(tr("Train a router"), note, fields)


class PlaySettings(_Settings):
    def __init__(self, parent: QWidget, agent: Agent) -> None:
        super().__init__(parent)
        self.games = _count(agent.games or USUAL_GAMES, 1, MOST_GAMES)
        self.routers = Ticks(tr("Routers"))
        self.routers.offer({router: router_name(router) for router in ROUTERS})
        self.routers.tick(agent.routers)
        note = tr(
            "Each router plays the same games, which were not used in training. To get a result, "
            "tick the first five routers. Routing by prompt is the slowest."
        )
        fields = {tr("Games per router"): self.games, tr("Routers"): self.routers}
        self.lay_out(tr("Test the router"), note, fields)


class EvolveSettings(_Settings):
    def __init__(self, parent: QWidget, agent: Agent, models: Sequence[ModelSpec]) -> None:
        super().__init__(parent)
        usual, self._models = agent.evolution or Evolution(writer=""), {m.label: m for m in models}
        self._writer = choice(tr("Writer"), ((name, name) for name in self._models))
        self._writer.setCurrentIndex(max(0, self._writer.findData(usual.writer)))
        self.rounds = _count(usual.rounds, 1, MOST_ROUNDS)
        self.games = _count(usual.games, LEAST_GAMES_A_ROUND, MOST_GAMES_A_ROUND)
        note = tr(
            "In each round, the writer rewrites every text skill that seldom leads to a win. A "
            "rewrite is kept only if it beats the old text in separate validation games. Any model "
            "listed under Design can be the writer."
        )
        fields: dict[str, QWidget] = {
            tr("Writer"): self._writer,
            tr("Rounds"): self.rounds,
            tr("Games for each test"): self.games,
        }
        self.lay_out(tr("Evolve the skills"), note, fields)

    @property
    def writer(self) -> ModelSpec:
        return self._models[self._writer.currentData()]


def _directions() -> QComboBox:
    cards = DIRECTIONS.readable().items()
    return choice(tr("Directions"), ((name, f"{name} ({card.model})") for name, card in cards))


def _count(value: int, least: int, most: int) -> QSpinBox:
    return QSpinBox(minimum=least, maximum=most, value=value)
