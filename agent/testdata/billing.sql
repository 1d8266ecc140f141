CREATE TABLE invoices (id INTEGER PRIMARY KEY, status TEXT, amount REAL, region TEXT, issued_on DATE);
INSERT INTO invoices VALUES
  (1, 'unpaid', 10, 'North', '2024-02-01'), (2, 'paid', 20, 'North', '2025-02-01'), (3, 'unpaid', 40, 'South', '2025-03-01');
CREATE TABLE employees (id INTEGER PRIMARY KEY, name TEXT, salary REAL);
INSERT INTO employees VALUES (1, 'Clerk One', 51234);
