-- Skip if: SELECT count(*) FROM sqlite_schema WHERE name = 'register'
--
-- Adds verified queries and what reports need. The tables are made anew so that
-- the long column stays last. A question_key is a digest of agent.QuestionKey;
-- the store fills in those that are left empty.

DROP VIEW ratings;
DROP INDEX answers_by_time;
DROP INDEX messages_by_answer;
ALTER TABLE votes RENAME TO old_votes;
ALTER TABLE messages RENAME TO old_messages;
ALTER TABLE answers RENAME TO old_answers;

CREATE TABLE answers (
    id             TEXT PRIMARY KEY,
    at             INTEGER NOT NULL,
    asker          TEXT NOT NULL,
    roles          TEXT NOT NULL, -- JSON array
    private        INTEGER NOT NULL,
    named_database TEXT NOT NULL,
    corrects       TEXT NOT NULL,
    -- Copied out of the answer, so that reports need not parse it.
    rests_on       TEXT, -- a verified query
    outcome        TEXT NOT NULL,
    route          TEXT NOT NULL,
    source         TEXT NOT NULL,
    database       TEXT NOT NULL,
    question_key   TEXT NOT NULL,
    question       TEXT NOT NULL,
    asked          TEXT NOT NULL,
    answer         TEXT NOT NULL -- JSON, with the trace
) STRICT;

CREATE INDEX answers_by_time ON answers (at, id);
CREATE INDEX answers_without_key ON answers (id) WHERE question_key = '';
CREATE INDEX answers_by_verified ON answers (rests_on) WHERE rests_on IS NOT NULL;

CREATE TABLE messages (
    message   TEXT PRIMARY KEY,
    thread    TEXT NOT NULL,
    answer_id TEXT NOT NULL REFERENCES answers ON DELETE CASCADE,
    rests_on  TEXT -- the answer's, until the message says that it was withdrawn
) STRICT, WITHOUT ROWID;

CREATE INDEX messages_by_answer ON messages (answer_id);
CREATE INDEX messages_by_verified ON messages (rests_on) WHERE rests_on IS NOT NULL;

-- A withdrawn vote or pin keeps its row, so that a late retry cannot bring it back.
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
SELECT answer_id, person, via, rating, comment, at
FROM votes v
WHERE NOT withdrawn AND NOT EXISTS (
    SELECT 1 FROM votes later
    WHERE later.answer_id = v.answer_id AND later.person = v.person
        AND NOT later.withdrawn AND (later.at, later.via) > (v.at, v.via)
);

-- One row, which counts the changes to verified queries.
CREATE TABLE register (revision INTEGER NOT NULL) STRICT;
INSERT INTO register VALUES (0);

CREATE TABLE verified (
    id           TEXT PRIMARY KEY,
    question_key TEXT NOT NULL,
    database     TEXT NOT NULL,
    person       TEXT NOT NULL,
    name         TEXT NOT NULL,
    at           INTEGER NOT NULL,
    ended_at     INTEGER,
    ended_by     TEXT,
    revision     INTEGER NOT NULL,
    query        TEXT NOT NULL -- JSON
) STRICT;

CREATE UNIQUE INDEX verified_by_question ON verified (question_key, database) WHERE ended_at IS NULL;
CREATE INDEX verified_by_revision ON verified (revision);
CREATE INDEX verified_by_end ON verified (ended_at) WHERE ended_at IS NOT NULL;

CREATE TABLE pins (
    answer_id   TEXT NOT NULL, -- "query ID" where no answer was pinned
    person      TEXT NOT NULL,
    via         TEXT NOT NULL,
    name        TEXT NOT NULL,
    verified_id TEXT NOT NULL,
    withdrawn   INTEGER NOT NULL,
    at          INTEGER NOT NULL,
    PRIMARY KEY (answer_id, person, via)
) STRICT, WITHOUT ROWID;

CREATE INDEX pins_by_verified ON pins (verified_id);

INSERT INTO answers
SELECT id, at, asker, roles, private, database, '', NULL, outcome, route,
    coalesce(answer ->> '$.queries[0].source', ''), coalesce(answer ->> '$.queries[0].database', ''),
    '', coalesce(answer ->> '$.question', asked), asked, answer
FROM old_answers;

-- The conversation of a thread is named "platform:channel/thread".
INSERT INTO messages
SELECT message, iif(talk GLOB '*/[^@]*', substr(talk, instr(talk, '/') + 1), ''), answer_id, NULL
FROM (SELECT message, answer_id, answer ->> '$.conversation' AS talk FROM old_messages JOIN old_answers ON id = answer_id);

INSERT INTO votes SELECT * FROM old_votes;

DROP TABLE old_votes;
DROP TABLE old_messages;
DROP TABLE old_answers;
