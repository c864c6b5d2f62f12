import pytest

from audit.providers import encoder
from tests.support.dialogues import BagEncoder, planted_file


@pytest.fixture
def imported(cli, tmp_path):
    """Import planted dialogues as 'chats'."""

    def run(**planted):
        path = planted_file(tmp_path / "chats.csv", **planted)
        done = cli("dialogues", "import", path, "--name", "chats", "--replace")
        assert done.exit_code == 0, done.stderr

    return run


@pytest.fixture
def bag_encoder(monkeypatch):
    monkeypatch.setattr(encoder, "Encoder", BagEncoder)
