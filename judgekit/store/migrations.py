"""The store's tables. A released migration never changes: add the next number instead."""

from sqlite_utils import Database, Migrations

APPLICATION_ID = int.from_bytes(b"JKit")
FORMAT_VERSION = 3

migrations = Migrations("judgekit")

_TABLES = """
CREATE TABLE rubrics (hash TEXT PRIMARY KEY, name TEXT NOT NULL, body TEXT NOT NULL);

-- `details` has the row's short columns, so that a report need not read `texts`.
CREATE TABLE answers (id INTEGER PRIMARY KEY, hash TEXT NOT NULL UNIQUE, details TEXT NOT NULL, texts TEXT NOT NULL);

CREATE TABLE runs (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    kind TEXT NOT NULL,
    fingerprint TEXT NOT NULL,
    draw INTEGER NOT NULL,
    rubric_hash TEXT NOT NULL REFERENCES rubrics,
    judges TEXT NOT NULL,
    settings TEXT NOT NULL,
    version TEXT NOT NULL,
    created_at TEXT NOT NULL,
    touched_at TEXT NOT NULL,
    finished INTEGER NOT NULL DEFAULT 0,
    stopped TEXT
);

CREATE TABLE judgements (
    id INTEGER PRIMARY KEY,
    key TEXT NOT NULL,
    round INTEGER NOT NULL,
    judge TEXT NOT NULL,
    status TEXT NOT NULL,
    flagged INTEGER NOT NULL,
    settled INTEGER NOT NULL,
    reusable INTEGER NOT NULL,
    outcome TEXT NOT NULL,
    attempts TEXT NOT NULL,
    parts TEXT NOT NULL,
    created_at TEXT NOT NULL
);
CREATE INDEX judgements_by_key ON judgements (key);

-- A row for each answer or pair that a run expects, written before the first call.
CREATE TABLE items (
    id INTEGER PRIMARY KEY,
    run_id INTEGER NOT NULL REFERENCES runs,
    question_id TEXT NOT NULL,
    system TEXT NOT NULL,
    other_system TEXT,
    trial INTEGER NOT NULL,
    seen TEXT NOT NULL,
    answer_id INTEGER NOT NULL REFERENCES answers,
    other_answer_id INTEGER REFERENCES answers,
    absent TEXT,
    judgement_id INTEGER REFERENCES judgements
);
CREATE INDEX items_by_run ON items (run_id);
CREATE INDEX items_by_seen ON items (seen);

-- The ledger. A row is written before its request is sent, and completed once.
CREATE TABLE calls (
    id INTEGER PRIMARY KEY,
    run_id INTEGER REFERENCES runs,
    request_key TEXT NOT NULL,
    model TEXT NOT NULL,
    purpose TEXT NOT NULL,
    attempt INTEGER NOT NULL,
    started_at TEXT NOT NULL,
    reserved_usd REAL,
    status TEXT NOT NULL DEFAULT 'sent',
    seconds REAL,
    usd REAL,
    input_tokens INTEGER,
    output_tokens INTEGER,
    cache_read_tokens INTEGER,
    cache_write_tokens INTEGER,
    reasoning_tokens INTEGER,
    served_model TEXT,
    finish_reason TEXT,
    parameters TEXT,
    probabilities TEXT,
    error TEXT,
    reply TEXT
);
CREATE INDEX calls_by_request ON calls (request_key);
CREATE INDEX calls_by_run ON calls (run_id);

CREATE TABLE rulings (
    id INTEGER PRIMARY KEY,
    uid TEXT NOT NULL UNIQUE,
    seen TEXT NOT NULL,
    rubric TEXT NOT NULL,
    question_id TEXT NOT NULL,
    system TEXT NOT NULL,
    other_system TEXT,
    trial INTEGER NOT NULL,
    rater TEXT NOT NULL,
    outcome TEXT,
    note TEXT,
    created_at TEXT NOT NULL
);
CREATE INDEX rulings_by_seen ON rulings (seen)
"""

_CALIBRATION_TABLES = """
-- A row that `withdraws` another, named by its uid, gives no label of its own.
CREATE TABLE labels (
    id INTEGER PRIMARY KEY,
    uid TEXT NOT NULL UNIQUE,
    seen TEXT NOT NULL,
    rubric TEXT NOT NULL,
    question_id TEXT NOT NULL,
    system TEXT NOT NULL,
    other_system TEXT,
    trial INTEGER NOT NULL,
    rater TEXT NOT NULL,
    kind TEXT NOT NULL,
    awards TEXT,
    total INTEGER,
    verdict TEXT,
    note TEXT,
    blind INTEGER NOT NULL,
    source TEXT,
    withdraws TEXT,
    created_at TEXT NOT NULL
);
CREATE INDEX labels_by_seen ON labels (seen);

-- When a person was shown a verdict. Their labels on that answer are not blind from then on.
CREATE TABLE exposures (
    seen TEXT NOT NULL,
    rater TEXT NOT NULL,
    created_at TEXT NOT NULL,
    PRIMARY KEY (seen, rater, created_at)
);

CREATE TABLE samples (
    id INTEGER PRIMARY KEY,
    run_id INTEGER NOT NULL REFERENCES runs,
    seed INTEGER NOT NULL,
    size INTEGER NOT NULL,
    created_at TEXT NOT NULL
);

CREATE TABLE sample_items (
    sample_id INTEGER NOT NULL REFERENCES samples,
    position INTEGER NOT NULL,
    item_id INTEGER NOT NULL REFERENCES items,
    chance REAL NOT NULL,
    swapped INTEGER NOT NULL,
    PRIMARY KEY (sample_id, position)
)
"""


def execute_all(db: Database, statements: str) -> None:
    # executescript would commit, and a migration must be all or nothing.
    for statement in statements.split(";\n"):
        db.execute(statement)


def append_only(db: Database, *tables: str) -> None:
    for table in tables:
        for change in ("UPDATE", "DELETE"):
            db.execute(
                f"CREATE TRIGGER {table}_no_{change.lower()} BEFORE {change} ON {table} "
                f"BEGIN SELECT RAISE(ABORT, '{table} are append-only'); END"
            )


@migrations()
def m001_runs_judgements_and_ledger(db: Database) -> None:
    execute_all(db, _TABLES)
    append_only(db, "judgements", "rulings")
    db.execute("PRAGMA user_version = 1")


@migrations()
def m002_labels_and_samples(db: Database) -> None:
    execute_all(db, _CALIBRATION_TABLES)
    append_only(db, "labels", "exposures", "samples", "sample_items")
    db.execute("PRAGMA user_version = 2")


@migrations()
def m003_fitted_answers(db: Database) -> None:
    db.execute("CREATE TABLE fitted_answers (fit TEXT NOT NULL, seen TEXT NOT NULL, PRIMARY KEY (fit, seen))")
    append_only(db, "fitted_answers")
    db.execute("PRAGMA user_version = 3")
