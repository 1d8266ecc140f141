-- The table of ../../sqlite/migrations/003_schedules.sql.

CREATE TABLE schedules (
    id       TEXT PRIMARY KEY,
    owner    TEXT NOT NULL,
    created  BIGINT NOT NULL,
    due      BIGINT,
    revision BIGINT NOT NULL,
    schedule TEXT NOT NULL
);

CREATE INDEX schedules_by_owner ON schedules (owner);
CREATE INDEX schedules_by_due ON schedules (due) WHERE due IS NOT NULL;
