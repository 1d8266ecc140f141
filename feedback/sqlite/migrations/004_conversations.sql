-- Lets people list their conversations, which are the threads of their answers'
-- messages, and share answers.

CREATE INDEX answers_by_asker ON answers (asker, at);
CREATE INDEX messages_by_thread ON messages (thread);

CREATE TABLE shares (
    answer_id TEXT PRIMARY KEY REFERENCES answers ON DELETE CASCADE
) STRICT, WITHOUT ROWID;
