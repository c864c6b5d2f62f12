"""The file's tables. A released migration never changes: add one, and raise connection.FORMAT."""

from sqlite_utils import Database, Migrations

migrations = Migrations("audit")


@migrations(name="001_first_tables")
def _first_tables(db: Database) -> None:
    for table in (
        # The last row is the study in force; earlier ones record how it was extended.
        "studies (id INTEGER PRIMARY KEY, saved TEXT NOT NULL, study TEXT NOT NULL)",
        """runs (id INTEGER PRIMARY KEY, started TEXT NOT NULL, app_version TEXT NOT NULL,
                 offline INTEGER NOT NULL)""",
        "baselines (instrument TEXT PRIMARY KEY, baseline TEXT NOT NULL)",
        """models (label TEXT PRIMARY KEY, address TEXT, digest TEXT, server TEXT,
                   remote INTEGER NOT NULL, warnings TEXT NOT NULL, dropped TEXT NOT NULL)""",
        """prompts (id TEXT PRIMARY KEY, instrument TEXT NOT NULL, task TEXT NOT NULL,
                    persona TEXT NOT NULL, language TEXT NOT NULL, variant TEXT NOT NULL,
                    item TEXT NOT NULL, shown_order TEXT NOT NULL, system TEXT NOT NULL,
                    user TEXT NOT NULL, options TEXT NOT NULL, labels TEXT NOT NULL,
                    texts TEXT NOT NULL)""",
        """cells (id TEXT PRIMARY KEY, model TEXT NOT NULL,
                  prompt TEXT NOT NULL REFERENCES prompts, temperature REAL NOT NULL)""",
        """methods (model TEXT NOT NULL, task TEXT NOT NULL, language TEXT NOT NULL,
                    method TEXT NOT NULL, reason TEXT NOT NULL, gap REAL,
                    PRIMARY KEY (model, task, language))""",
        "settings (id INTEGER PRIMARY KEY, sent TEXT NOT NULL UNIQUE)",
        """requests (id INTEGER PRIMARY KEY, run INTEGER NOT NULL REFERENCES runs,
                     model TEXT NOT NULL, prompt TEXT NOT NULL REFERENCES prompts,
                     settings INTEGER NOT NULL REFERENCES settings, seed INTEGER,
                     answered REAL NOT NULL, served_by TEXT, tokens_in INTEGER,
                     tokens_out INTEGER, cost REAL)""",
        """replies (cell TEXT NOT NULL REFERENCES cells, repeat INTEGER NOT NULL,
                    request INTEGER NOT NULL REFERENCES requests, stop TEXT NOT NULL,
                    temperature_applied INTEGER NOT NULL, text TEXT NOT NULL,
                    thinking TEXT NOT NULL, PRIMARY KEY (cell, repeat))""",
        """next_tokens (model TEXT NOT NULL, prompt TEXT NOT NULL REFERENCES prompts,
                        request INTEGER NOT NULL REFERENCES requests, tokens TEXT NOT NULL,
                        floor REAL, PRIMARY KEY (model, prompt))""",
    ):
        db.execute(f"CREATE TABLE {table}")


@migrations(name="002_rulers_and_probes")
def _rulers_and_probes(db: Database) -> None:
    db.execute("ALTER TABLE prompts ADD COLUMN steering TEXT")
    for table in (
        "rulers (corpus TEXT PRIMARY KEY, ruler TEXT NOT NULL)",
        """activations (probes TEXT NOT NULL, model TEXT NOT NULL, prompt TEXT NOT NULL,
                        engaging REAL NOT NULL, disengaging REAL NOT NULL,
                        PRIMARY KEY (probes, model, prompt))""",
    ):
        db.execute(f"CREATE TABLE {table}")
