"""Which key may go to which address. A plan or an audit file may be someone else's."""

from collections.abc import Iterable
from typing import NamedTuple

from audit.documents import Document, read_document, write_document
from audit.errors import AuditError
from audit.files import personal
from audit.i18n import tr
from audit.providers.addresses import hosted_preset

_FILE = "approved-keys.toml"
_HEADING = "The addresses to which each variable's key may be sent. Delete one to withdraw it."


class KeyUse(NamedTuple):
    """A key variable and where it is sent. The path counts: a gateway may serve several owners."""

    variable: str
    address: str

    @classmethod
    def at(cls, url: str, variable: str) -> "KeyUse":
        return cls(variable, url.partition("?")[0].rstrip("/"))


class _Approvals(Document):
    addresses: dict[str, list[str]] = {}


# What the user's own Python code has named. It holds until that program ends.
_named_in_code: set[KeyUse] = set()


def needs_approval(use: KeyUse) -> bool:
    vendor = hosted_preset(use.address)
    if vendor and vendor.key_env == use.variable:
        return False
    return use not in _named_in_code and use.address not in _stored().get(use.variable, ())


def is_approved_for_some_key(url: str) -> bool:
    address = KeyUse.at(url, "").address
    return any(address in addresses for addresses in _stored().values())


def check_approved(use: KeyUse) -> None:
    if needs_approval(use):
        raise AuditError(
            tr(
                "This audit would send your key {variable} to {address}, which you have not "
                "approved. If you trust that address, run it with --allow-key {variable}, or in "
                "the window.",
                variable=use.variable,
                address=use.address,
            )
        )


def approve(use: KeyUse) -> None:
    """Record on this machine that the key variable may be sent to this address."""
    personal().mkdir(parents=True, exist_ok=True)
    from filelock import FileLock

    with FileLock(personal(f"{_FILE}.lock")):
        stored = _stored()
        addresses = list(dict.fromkeys([*stored.get(use.variable, ()), use.address]))
        approvals = _Approvals(addresses=stored | {use.variable: addresses})
        write_document(personal(_FILE), approvals, _HEADING)


def trust_own_code(uses: Iterable[KeyUse]) -> None:
    _named_in_code.update(uses)


def _stored() -> dict[str, list[str]]:
    path = personal(_FILE)
    return read_document(path, _Approvals).addresses if path.exists() else {}
