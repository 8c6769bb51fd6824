"""One model's replies, in an SQLite file: whatever is killed, each reply is there whole or not at all."""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import asdict
from pathlib import Path

from tagboard.errors import TagboardError
from tagboard.files import claim
from tagboard.text.prompting.requests import Reply

_BUSY_SECONDS = 600


class ReplyStore:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def read(self, keys: Iterable[str]) -> dict[str, Reply]:
        """Those that it has."""
        query = "SELECT key, reply FROM replies WHERE key IN (SELECT value FROM json_each(?))"
        with self._transaction() as database:
            return {key: Reply(**json.loads(reply)) for key, reply in database.execute(query, [json.dumps([*keys])])}

    def write(self, replies: Mapping[str, Reply]) -> None:
        rows = [(key, json.dumps(asdict(reply))) for key, reply in replies.items()]
        with self._transaction() as database:
            database.executemany("INSERT OR IGNORE INTO replies VALUES (?, ?)", rows)

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        file = claim(self.folder) / "replies.sqlite"
        try:
            with closing(sqlite3.connect(file, timeout=_BUSY_SECONDS)) as database, database:
                database.execute("CREATE TABLE IF NOT EXISTS replies (key TEXT PRIMARY KEY, reply TEXT) WITHOUT ROWID")
                yield database
        except sqlite3.DatabaseError as error:
            raise TagboardError(
                f"The cached replies in {file} cannot be used ({error}). Free some disk, or if the file is "
                "damaged, move it away: its prompts will then be asked again."
            ) from error
