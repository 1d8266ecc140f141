CREATE TABLE files (
    id         INTEGER PRIMARY KEY,
    path       TEXT NOT NULL UNIQUE,
    version    TEXT NOT NULL UNIQUE,
    record     TEXT NOT NULL,
    vocabulary BLOB
);

-- A passage's id is its file's id times 2^20 plus its number, so that a
-- search can filter by file without a join.
CREATE TABLE passages (
    id      INTEGER PRIMARY KEY,
    page    INTEGER NOT NULL,
    heading TEXT NOT NULL,
    text    TEXT NOT NULL,
    terms   TEXT NOT NULL
);

CREATE VIRTUAL TABLE keywords USING fts5(
    terms, content = 'passages', content_rowid = 'id', tokenize = "ascii tokenchars '.'"
);

CREATE TRIGGER passage_added AFTER INSERT ON passages BEGIN
    INSERT INTO keywords (rowid, terms) VALUES (new.id, new.terms);
END;

CREATE TRIGGER passage_removed AFTER DELETE ON passages BEGIN
    INSERT INTO keywords (keywords, rowid, terms) VALUES ('delete', old.id, old.terms);
END;

CREATE TRIGGER file_removed AFTER DELETE ON files BEGIN
    DELETE FROM passages WHERE id >= old.id << 20 AND id < (old.id + 1) << 20;
END;

CREATE TABLE vectors (
    model  TEXT NOT NULL,
    key    TEXT NOT NULL,
    vector BLOB NOT NULL,
    PRIMARY KEY (model, key)
);

CREATE TABLE chunks (
    file    INTEGER NOT NULL REFERENCES files ON DELETE CASCADE,
    model   TEXT NOT NULL,
    passage INTEGER NOT NULL,
    key     TEXT NOT NULL,
    PRIMARY KEY (file, model, passage, key)
) WITHOUT ROWID;
