CREATE TABLE tickets (id INTEGER PRIMARY KEY, subject TEXT, state TEXT);
INSERT INTO tickets VALUES (1, 'Cannot log in [7]', 'open'), (2, 'Late parcel', 'closed');
CREATE TABLE employees (id INTEGER PRIMARY KEY, name TEXT, salary REAL);
INSERT INTO employees VALUES (1, 'Agent One', 41234), (2, 'Agent Two', 42345);
