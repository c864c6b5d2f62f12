from gettext import NullTranslations

from app.gui.helper.processes import follow_parent
from audit.i18n import use_catalogue


class Bracketing(NullTranslations):
    """A language in which every message is the English one in ⟦ ⟧."""

    def __init__(self):
        super().__init__()
        self.asked = set()

    def gettext(self, message):
        self.asked.add(message)
        return f"⟦{message}⟧"

    def ngettext(self, singular, plural, count):
        return self.gettext(singular if count == 1 else plural)


def start_bracketing_helper():
    use_catalogue(Bracketing())
    follow_parent()
