-- The changes of ../../sqlite/migrations/004_conversations.sql.

CREATE INDEX answers_by_asker ON answers (asker, at);
CREATE INDEX messages_by_thread ON messages (thread);

CREATE TABLE shares (
    answer_id TEXT PRIMARY KEY REFERENCES answers ON DELETE CASCADE
);
