version: 1
currency: EUR
metrics:
  revenue:
    sql: SUM(order_lines.quantity * order_lines.unit_price)
    filters: orders.status = 'paid'
    date: orders.ordered_at
    synonyms: [sales]
  units: SUM(quantity)
glossary:
  key account: A customer with more than two orders.
  reachable: A customer whose email is known.
tables:
  customers:
    synonyms: [clients]
