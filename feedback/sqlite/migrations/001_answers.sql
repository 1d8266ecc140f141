-- Times are microseconds since 1970, UTC.

CREATE TABLE answers (
    id            TEXT PRIMARY KEY,
    at            INTEGER NOT NULL,
    asker         TEXT NOT NULL,
    roles         TEXT NOT NULL, -- JSON array
    private       INTEGER NOT NULL,
    asked         TEXT NOT NULL,
    database      TEXT NOT NULL,
    -- Copied out of the answer, so that reports need not parse it.
    outcome       TEXT NOT NULL,
    route         TEXT NOT NULL,
    input_tokens  INTEGER NOT NULL,
    output_tokens INTEGER NOT NULL,
    cost_usd      REAL NOT NULL,
    answer        TEXT NOT NULL -- JSON, with the trace
) STRICT;

CREATE INDEX answers_by_time ON answers (at);

CREATE TABLE messages (
    message   TEXT PRIMARY KEY,
    answer_id TEXT NOT NULL REFERENCES answers ON DELETE CASCADE
) STRICT, WITHOUT ROWID;

CREATE INDEX messages_by_answer ON messages (answer_id);

-- A withdrawn vote keeps its row, so that a late retry cannot bring it back.
CREATE TABLE votes (
    answer_id TEXT NOT NULL REFERENCES answers ON DELETE CASCADE,
    person    TEXT NOT NULL,
    via       TEXT NOT NULL,
    rating    TEXT NOT NULL CHECK (rating IN ('up', 'down')),
    comment   TEXT NOT NULL,
    withdrawn INTEGER NOT NULL,
    at        INTEGER NOT NULL,
    PRIMARY KEY (answer_id, person, via)
) STRICT, WITHOUT ROWID;

-- One row for each person and answer: their latest vote that stands.
CREATE VIEW ratings AS
SELECT answer_id, person, via, rating, comment, max(at) AS at
FROM votes
WHERE NOT withdrawn
GROUP BY answer_id, person;
