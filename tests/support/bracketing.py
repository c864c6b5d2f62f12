import ast
import re
from gettext import NullTranslations

from babel.messages.extract import extract_from_dir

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


def marked_in(folder):
    messages = set()
    keywords = {"tr": None, "marked": None, "trn": (1, 2)}
    for _, _, message, *_ in extract_from_dir(folder, keywords=keywords):
        messages.update([message] if isinstance(message, str) else message)
    return messages
