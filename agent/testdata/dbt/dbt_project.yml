# manifest.json is what dbt 1.12 parses from this folder, without its macros.
name: bakery
profile: bakery
models:
  bakery:
    staging: {+schema: staging}
    marts: {+schema: marts, +materialized: table}
