import ast
import re
from gettext import NullTranslations

from app.gui.helper.processes import prepare_child
from audit.i18n import ENGLISH, PROPOSED, SHIPPED, use_language
from audit.i18n.languages import forms_of
from scripts.catalogues import template


class Bracketing(NullTranslations):
    """A language in which every message is the English one in ⟦ ⟧."""

    def __init__(self):
        super().__init__()
        self.asked = set()

    def gettext(self, message):
        self.asked.add(message)
        return f"⟦{message}⟧"

    def pgettext(self, context, message):
        return message if context in (SHIPPED, PROPOSED) else self.gettext(message)

    def ngettext(self, singular, plural, count):
        return self.gettext(singular if count == 1 else plural)


def start_bracketing():
    bracketing = Bracketing()
    use_language(ENGLISH._replace(catalogue=bracketing))
    return bracketing


def start_bracketing_helper():
    start_bracketing()
    prepare_child()


def outside_brackets(text):
    while (shorter := re.sub("⟦[^⟦⟧]*⟧", "", text)) != text:
        text = shorter
    return text


def phrases_in(folder):
    """The string literals that read like English, the pieces of f-strings among them."""
    trees = (ast.parse(path.read_text("utf-8")) for path in folder.rglob("*.py"))
    nodes = (node for tree in trees for node in ast.walk(tree) if isinstance(node, ast.Constant))
    texts = {node.value for node in nodes if isinstance(node.value, str)}
    return {text for text in texts if re.search(r"[A-Z][a-z]|[a-z]{3} | [a-z]{3}", text)}


def marked():
    return {text for message in template() for text in forms_of(message.id)}
