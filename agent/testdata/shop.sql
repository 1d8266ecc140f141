CREATE TABLE customers (
  id INTEGER PRIMARY KEY, name TEXT NOT NULL, country TEXT NOT NULL, email TEXT, is_active BOOLEAN NOT NULL
);
INSERT INTO customers VALUES
  (1, 'Larkspur Foods Ltd', 'Germany', 'buy@larkspur.example', TRUE),
  (2, 'Bramble North', 'Spain', 'north@bramble.example', TRUE),
  (3, 'Bramble South', 'Spain', 'south@bramble.example', FALSE),
  (4, 'O''Hare Grocers', 'Ireland', NULL, TRUE);

CREATE TABLE categories (id INTEGER PRIMARY KEY, name TEXT NOT NULL);
INSERT INTO categories VALUES (1, 'Tea'), (2, 'Coffee');

-- Two products share a name, and one has no category.
CREATE TABLE products (
  id INTEGER PRIMARY KEY, name TEXT NOT NULL, category_id INTEGER REFERENCES categories (id), price REAL, barcode TEXT
);
INSERT INTO products VALUES
  (1, 'House Blend', 1, 4, '400'), (2, 'House Blend', 2, 6, '90'), (3, 'Sencha', 1, 10, '1000'), (4, 'Gift Card', NULL, NULL, '7');

CREATE TABLE orders (
  id INTEGER PRIMARY KEY, customer_id INTEGER NOT NULL REFERENCES customers (id), ordered_at DATETIME NOT NULL,
  status TEXT NOT NULL, shipping_cost REAL NOT NULL
);
INSERT INTO orders VALUES
  (1, 1, '2024-03-01 09:00:00', 'paid', 5),
  (2, 1, '2024-12-31 23:30:00', 'paid', 5),
  (3, 2, '2025-04-30 12:00:00', 'paid', 7),
  (4, 3, '2025-05-08 08:00:00', 'cancelled', 7),
  (5, 1, '2025-05-13 18:00:00', 'paid', 1);

CREATE TABLE order_lines (
  id INTEGER PRIMARY KEY, order_id INTEGER NOT NULL REFERENCES orders (id), product_id INTEGER NOT NULL REFERENCES products (id),
  quantity INTEGER NOT NULL, unit_price REAL NOT NULL
);
INSERT INTO order_lines VALUES
  (1, 1, 1, 10, 4), (2, 1, 3, 1, 10), (3, 2, 2, 5, 6), (4, 3, 3, 10, 10), (5, 4, 2, 100, 6), (6, 5, 4, 1, 20.1);
