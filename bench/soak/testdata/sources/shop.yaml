version: 1
description: The orders of a record shop.
glossary:
  lapsed: Not collected within a fortnight.
tables:
  orders:
    description: One purchase at the counter.
