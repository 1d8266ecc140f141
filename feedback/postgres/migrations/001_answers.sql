-- The tables of ../../sqlite/migrations, which explains them.

CREATE TABLE answers (
    id             TEXT PRIMARY KEY,
    at             BIGINT NOT NULL,
    asker          TEXT NOT NULL,
    roles          TEXT NOT NULL,
    private        BOOLEAN NOT NULL,
    named_database TEXT NOT NULL,
    corrects       TEXT NOT NULL,
    rests_on       TEXT,
    outcome        TEXT NOT NULL,
    route          TEXT NOT NULL,
    source         TEXT NOT NULL,
    database       TEXT NOT NULL,
    question_key   TEXT NOT NULL,
    question       TEXT NOT NULL,
    asked          TEXT NOT NULL,
    answer         TEXT NOT NULL
);

CREATE INDEX answers_by_time ON answers (at, id);
CREATE INDEX answers_by_verified ON answers (rests_on) WHERE rests_on IS NOT NULL;

CREATE TABLE messages (
    message   TEXT PRIMARY KEY,
    thread    TEXT NOT NULL,
    answer_id TEXT NOT NULL REFERENCES answers ON DELETE CASCADE,
    rests_on  TEXT
);

CREATE INDEX messages_by_answer ON messages (answer_id);
CREATE INDEX messages_by_verified ON messages (rests_on) WHERE rests_on IS NOT NULL;

CREATE TABLE votes (
    answer_id TEXT NOT NULL REFERENCES answers ON DELETE CASCADE,
    person    TEXT NOT NULL,
    via       TEXT NOT NULL,
    rating    TEXT NOT NULL CHECK (rating IN ('up', 'down')),
    comment   TEXT NOT NULL,
    withdrawn BOOLEAN NOT NULL,
    at        BIGINT NOT NULL,
    PRIMARY KEY (answer_id, person, via)
);

CREATE VIEW ratings AS
SELECT answer_id, person, via, rating, comment, at
FROM votes v
WHERE NOT withdrawn AND NOT EXISTS (
    SELECT 1 FROM votes later
    WHERE later.answer_id = v.answer_id AND later.person = v.person
        AND NOT later.withdrawn AND (later.at, later.via) > (v.at, v.via)
);

CREATE TABLE register (revision BIGINT NOT NULL);
INSERT INTO register VALUES (0);

CREATE TABLE verified (
    id           TEXT PRIMARY KEY,
    question_key TEXT NOT NULL,
    database     TEXT NOT NULL,
    person       TEXT NOT NULL,
    name         TEXT NOT NULL,
    at           BIGINT NOT NULL,
    ended_at     BIGINT,
    ended_by     TEXT,
    revision     BIGINT NOT NULL,
    query        TEXT NOT NULL
);

CREATE UNIQUE INDEX verified_by_question ON verified (question_key, database) WHERE ended_at IS NULL;
CREATE INDEX verified_by_revision ON verified (revision);
CREATE INDEX verified_by_end ON verified (ended_at) WHERE ended_at IS NOT NULL;

CREATE TABLE pins (
    answer_id   TEXT NOT NULL,
    person      TEXT NOT NULL,
    via         TEXT NOT NULL,
    name        TEXT NOT NULL,
    verified_id TEXT NOT NULL,
    withdrawn   BOOLEAN NOT NULL,
    at          BIGINT NOT NULL,
    PRIMARY KEY (answer_id, person, via)
);

CREATE INDEX pins_by_verified ON pins (verified_id);
