"""Asking before a key goes anywhere: a plan or an audit file may be someone else's."""

from PySide6.QtWidgets import QWidget

from app.gui.dialogs.messages import confirm
from app.gui.preferences import Preferences
from audit import Plan
from audit.providers.addresses import origin
from audit.providers.keys import may_send_key, variable_for
from audit.providers.registry import address_of


def may_run(parent: QWidget, preferences: Preferences, plan: Plan) -> bool:
    destinations = {
        (url, variable_for(url, model.key_env))
        for model in plan.models
        if (url := address_of(model)) and may_send_key(url, model.key_env)
    }
    new = sorted((each for each in destinations if not preferences.trusts(*each)), key=str)
    if not new:
        return True
    lines = (
        f"• {origin(url)} gets the prompts and "
        + (f"your key {variable}" if variable else "any key that you stored for it")
        for url, variable in new
    )
    question = "\n".join(["This plan contacts addresses that you have not used here:\n", *lines])
    if not confirm(parent, f"{question}\n\nGo on only if you trust them.", "Send"):
        return False
    for destination in new:
        preferences.trust(*destination)
    return True
