CREATE SCHEMA raw; CREATE SCHEMA dw_staging; CREATE SCHEMA dw_marts; CREATE SCHEMA jo; CREATE SCHEMA dbt_sam;

CREATE TABLE dw_marts.dim_customers (card INTEGER, name TEXT, town TEXT, is_churned BOOLEAN);
INSERT INTO dw_marts.dim_customers VALUES (1, 'Ada', 'Ely', FALSE), (2, 'Bo', 'York', TRUE);
CREATE TABLE dw_marts.fct_orders (receipt INTEGER, buyer INTEGER, amount NUMERIC, status TEXT, ordered_at TIMESTAMP, baked_at TIMESTAMP);
INSERT INTO dw_marts.fct_orders VALUES
  (1, 1, 10, 'paid', '2025-04-02', '2025-03-31'), (2, 2, 30, 'paid', '2025-05-13', '2025-04-30'),
  (3, 1, 5, 'void', '2025-05-13', '2025-05-12'), (4, 2, 20, 'paid', '2025-05-14', '2025-05-12');
CREATE TABLE dw_marts.fct_credit (holder INTEGER, day DATE, owed NUMERIC, repaid NUMERIC);
INSERT INTO dw_marts.fct_credit VALUES (1, '2025-05-01', 8, 1), (1, '2025-05-02', 3, 5), (2, '2025-05-01', 4, 0);

-- Each copy has other rows, so that an answer shows where it came from.
CREATE TABLE raw.orders AS SELECT *, 'north' AS oven FROM dw_marts.fct_orders LIMIT 1;
CREATE TABLE dw_staging.stg_till__orders AS SELECT * FROM dw_marts.fct_orders LIMIT 2;
CREATE TABLE dw_staging.stg_till__customers AS SELECT * FROM dw_marts.dim_customers LIMIT 1;
CREATE TABLE jo.fct_orders AS SELECT * FROM dw_marts.fct_orders LIMIT 3;
CREATE TABLE dbt_sam.experiments (id INTEGER);
