# The catalog of the built-in demo.
version: 1
description: A sample online music store, with sales from 2023 to 2025.
currency: USD

metrics:
  revenue:
    sql: SUM(order_items.unit_price * order_items.quantity)
    description: What customers paid for tracks, without refunded orders.
    synonyms: [sales, spend, turnover]
    filters: orders.status = 'paid'
    date: orders.ordered_at
  units sold:
    sql: SUM(order_items.quantity)
    synonyms: [downloads, units, selling]
    filters: orders.status = 'paid'
    date: orders.ordered_at
  average order value:
    sql: SUM(order_items.unit_price * order_items.quantity) / COUNT(DISTINCT orders.id)
    synonyms: [aov]
    filters: orders.status = 'paid'
    date: orders.ordered_at
    format: money

glossary:
  refund: An order whose status is 'refunded'. It earns nothing.

tables:
  artists:
    description: Bands and solo musicians.
    synonyms: [bands, musicians]
  albums:
    date: released_on
  tracks:
    description: The recordings on sale.
    synonyms: [songs]
  genres: {}
  customers:
    synonyms: [buyers, clients]
    date: signed_up_on
  orders:
    description: One purchase by one customer.
    synonyms: [purchases]
  order_items:
    description: One track in one order.
