"""Reads {rules, events} as JSON, and prints for each rule the events that pySigma matches."""
import json
import re
import sqlite3
import sys

from sigma.backends.sqlite import sqliteBackend
from sigma.collection import SigmaCollection

given = json.load(sys.stdin)
columns = list(given["events"][0])
database = sqlite3.connect(":memory:")
database.create_function("regexp", 2, lambda pattern, text: bool(re.search(pattern, str(text))))
declared = ", ".join(f"{name} {'INTEGER' if name == 'Size' else 'TEXT COLLATE NOCASE'}" for name in columns)
database.execute(f"CREATE TABLE logs ({declared})")
database.executemany(
    f"INSERT INTO logs VALUES ({', '.join('?' * len(columns))})",
    [[event[name] for name in columns] for event in given["events"]],
)


def matches(rule):
    (query,) = sqliteBackend().convert(SigmaCollection.from_dicts([rule]))
    condition = query.split(" WHERE ", 1)[1]
    return [row for (row,) in database.execute(f"SELECT rowid - 1 FROM logs WHERE {condition}")]


json.dump([matches(rule) for rule in given["rules"]], sys.stdout)
