-- What the Review page lists. A query uses a partial index only if it repeats
-- that index's condition; see ../../internal/sqlstore/worklist.go.

CREATE INDEX votes_by_time ON votes (at, answer_id) WHERE NOT withdrawn;
CREATE INDEX answers_by_corrected ON answers (corrects, at) WHERE corrects <> '' AND outcome = 'answered';
CREATE INDEX answers_proposing ON answers (at, id) WHERE answer LIKE '%"proposal":{"kind":%';
CREATE INDEX answers_given ON answers (question_key, roles, at) WHERE outcome = 'answered' AND corrects = '' AND rests_on IS NULL;
CREATE INDEX answers_not_given ON answers (at, id, question_key, roles, named_database, private, asker)
    WHERE corrects = '' AND (outcome IN ('no_data', 'needs_model') OR outcome = 'refused' AND route <> 'none');

-- Older answers get their row when they are first listed.
CREATE TABLE missing (
    answer_id TEXT PRIMARY KEY REFERENCES answers ON DELETE CASCADE,
    terms     TEXT NOT NULL -- JSON array
) STRICT, WITHOUT ROWID;

CREATE TABLE dismissals (
    answer_id TEXT NOT NULL REFERENCES answers ON DELETE CASCADE,
    list      TEXT NOT NULL,
    id        TEXT NOT NULL, -- shared by answers that were dismissed together
    person    TEXT NOT NULL,
    at        INTEGER NOT NULL,
    PRIMARY KEY (answer_id, list)
) STRICT, WITHOUT ROWID;
