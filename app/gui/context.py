"""What the window lends to its views and dialogs."""

from dataclasses import dataclass

from app.gui.jobs import Jobs
from app.gui.preferences import Preferences


@dataclass
class Context:
    jobs: Jobs
    preferences: Preferences
    dark: bool = False
