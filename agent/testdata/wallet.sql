CREATE TABLE accounts (id INTEGER PRIMARY KEY, name TEXT NOT NULL, city TEXT NOT NULL, opened_on DATE NOT NULL, balance REAL NOT NULL);
INSERT INTO accounts VALUES (1, 'Ada', 'New York', '2024-01-05', 30), (2, 'Bo', 'Lisbon', '2024-02-05', 7), (3, 'Cy', 'Lisbon', '2024-02-06', 1);

CREATE TABLE daily_balances (account_id INTEGER NOT NULL, balance REAL NOT NULL, updated_at DATETIME NOT NULL);
INSERT INTO daily_balances VALUES
  (1, 10, '2025-03-01 23:00:00'), (2, 5, '2025-03-01 23:00:00'), (3, 1, '2025-03-01 23:00:00'),
  (1, 20, '2025-04-01 23:00:00'), (2, 7, '2025-04-01 23:00:00'), (1, 30, '2025-05-01 23:00:00');

CREATE TABLE transfers (
  id INTEGER PRIMARY KEY, account_id INTEGER NOT NULL, amount REAL NOT NULL, amount_usd REAL NOT NULL, currency TEXT NOT NULL, sent_on DATE NOT NULL
);
INSERT INTO transfers VALUES
  (1, 1, 10, 10, 'USD', '2025-02-27'), (2, 2, 10, 11, 'EUR', '2025-02-28'), (3, 2, 20, 22, 'EUR', '2025-03-01'), (4, 3, 900, 6, 'JPY', '2025-03-02');
