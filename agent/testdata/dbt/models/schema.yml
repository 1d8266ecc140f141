version: 2
sources:
  - name: till
    schema: raw
    tables: [{name: orders}, {name: customers}, {name: credit}]
models:
  - name: days
    time_spine: {standard_granularity_column: date_day}
    columns: [{name: date_day, granularity: day}]
  - name: dim_customers
    description: One row for each person with a loyalty card.
    columns:
      - {name: card, data_tests: [unique]}
      - {name: is_churned, description: True after 90 days without an order.}
  - name: fct_credit
    semantic_model: {name: credit}
    primary_entity: credit_day
    agg_time_dimension: counted_on
    columns:
      - {name: holder, entity: {name: customer, type: foreign}}
      - {name: day, granularity: day, dimension: {name: counted_on, type: time}}
    metrics:
      - {name: debt, label: Debt, type: simple, agg: sum, expr: owed, non_additive_dimension: {name: counted_on, window_agg: max, group_by: [customer]}}
      - {name: repayments_eur, label: Repayments EUR, type: simple, agg: sum, expr: repaid}
  - name: fct_orders
    description: One row for each receipt.
    columns:
      - name: buyer
        data_tests:
          - relationships: {arguments: {to: "ref('stg_till__customers')", field: card}}
semantic_models:
  - name: orders
    model: ref('fct_orders')
    defaults: {agg_time_dimension: ordered_on}
    entities: [{name: receipt, type: primary}, {name: customer, type: foreign, expr: buyer}]
    dimensions:
      - {name: ordered_on, type: time, expr: cast(ordered_at as date), type_params: {time_granularity: day}}
      - {name: status, type: categorical}
    measures: [{name: order_total, agg: sum, expr: amount}, {name: receipts, agg: sum, expr: 1}]
  - name: customers
    model: ref('dim_customers')
    entities: [{name: customer, type: primary, expr: card}]
    dimensions: [{name: town, type: categorical}]
metrics:
  - name: revenue
    label: Takings
    description: What paid orders brought in.
    type: simple
    type_params: {measure: order_total}
    filter: "{{ Dimension('receipt__status') }} = 'paid'"
  - {name: receipts, label: Receipts, type: simple, type_params: {measure: receipts}}
  - {name: orders, label: Orders, type: simple, type_params: {measure: receipts}}
  - name: local_spend
    label: Local spend
    type: simple
    type_params: {measure: order_total}
    filter: "{{ Dimension('customer__town') }} = 'Ely'"
  - {name: basket_size, label: Basket size, type: ratio, type_params: {numerator: revenue, denominator: receipts}}
  - name: royalty
    label: Royalty
    type: derived
    type_params: {expr: paid * 0.1, metrics: [{name: revenue, alias: paid}]}
  - name: running_takings
    label: Running takings
    description: All order totals up to a day.
    type: cumulative
    type_params: {measure: order_total}
