-- Adds schedules and alerts.

CREATE TABLE schedules (
    id       TEXT PRIMARY KEY,
    owner    TEXT NOT NULL,
    created  INTEGER NOT NULL,
    due      INTEGER,          -- NULL while it is paused
    revision INTEGER NOT NULL, -- counts updates, so that a late one changes nothing
    schedule TEXT NOT NULL     -- JSON
) STRICT;

CREATE INDEX schedules_by_owner ON schedules (owner);
CREATE INDEX schedules_by_due ON schedules (due) WHERE due IS NOT NULL;
