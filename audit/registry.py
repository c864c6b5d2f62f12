"""The dict behind each seam."""

from collections.abc import Mapping
from typing import NoReturn, TypeVar

from audit.errors import AuditError, suggest
from audit.i18n import tr

T = TypeVar("T")


class Registry(dict[str, T]):
    """An unknown key is an error, worded by `unknown` with a `{key}` and a `{fix}`."""

    def __init__(self, unknown: str, entries: Mapping[str, T]) -> None:
        super().__init__(entries)
        self._unknown = unknown

    def __missing__(self, key: str) -> NoReturn:
        raise AuditError(tr(self._unknown, key=key, fix=suggest(key, self)))
