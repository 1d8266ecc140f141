-- Times are milliseconds since 1970, UTC.

-- Values, counters and the ids of items already seen.
CREATE TABLE memory (
    key     TEXT PRIMARY KEY,
    value   ANY NOT NULL,
    expires INTEGER NOT NULL
) STRICT;

CREATE INDEX memory_by_expiry ON memory (expires);

CREATE TABLE inbox (
    seq          INTEGER PRIMARY KEY AUTOINCREMENT,
    lane         TEXT NOT NULL,
    person       TEXT NOT NULL,
    attempts     INTEGER NOT NULL DEFAULT 0,
    leased_until INTEGER NOT NULL DEFAULT 0,
    body         BLOB NOT NULL
) STRICT;

CREATE INDEX inbox_by_lane ON inbox (lane, seq);
CREATE INDEX inbox_in_hand ON inbox (person) WHERE attempts > 0;
