# Footnote's settings. Every key is optional; docs/configuration.md leads to them all.
# ${NAME} and ${NAME:-default} come from the environment or from .env beside this file.
# A service whose key, token or URL is empty is off.

data_dir: .footnote     # answers, ratings, the document index and caches
catalog_dir: catalog    # NAME.yaml for each database; "bot catalog" writes them
time_zone: UTC          # where "today" and "last month" begin
# week_start: Sunday
# fiscal_year_start: April

# While neither list is declared, the built-in demo answers.
#
# databases:
#   - name: shop
#     url: shop.sqlite  # or .csv, .xlsx, .parquet, a folder, postgres://..., mysql://..., trino://...
# documents:
#   - path: reports     # a file or a folder
#     roles: []         # who may read it; empty is everyone

# Any OpenAI-compatible server. Without one, simple questions are still answered
# and documents are quoted.
model:
  base_url: ${OPENAI_BASE_URL}
  api_key: ${OPENAI_API_KEY}
  name: ${OPENAI_MODEL:-gpt-6-luna}
  withhold_rows: false  # true keeps rows and sample values from it; see docs/privacy.md

judge:                  # scores answers in an evaluation; by default it is the model above
  base_url: ${JUDGE_BASE_URL}
  api_key: ${JUDGE_API_KEY}
  name: ${JUDGE_MODEL}

# Adds search by meaning. Turning it on sends the text of every document there.
embedding:
  base_url: ${EMBEDDING_BASE_URL}
  api_key: ${EMBEDDING_API_KEY}
  name: ${EMBEDDING_MODEL:-text-embedding-3-small}

agent:
  direct: true          # answer simple questions without the model
  max_steps: 8          # model calls for one question; 1 suits a very small model
  max_attempts: 3       # final SQL statements that may fail

limits:
  rows: 100
  query_timeout: 10s
  questions_per_minute: 20

schedules:              # see docs/schedules.md
  min_interval: 15m
  per_person: 20

access:
  default_role: analyst # columns that look sensitive are closed to it
  # roles:
  #   admin: {members: ["slack:U012AB"]}
  #   analyst: {deny: [shop.payroll]}
  #   emea: {rows: {shop.customers: "region = 'EMEA'"}}
  # channels: {"slack:C034CD": admin}

slack:                  # see docs/slack.md
  bot_token: ${SLACK_BOT_TOKEN}
  app_token: ${SLACK_APP_TOKEN}           # selects Socket Mode
  signing_secret: ${SLACK_SIGNING_SECRET} # or signed HTTP events

discord:                # see docs/discord.md
  token: ${DISCORD_TOKEN}
  guilds: []            # the servers whose members may ask

http:                   # the API and the pages; see docs/api.md
  # listen: 127.0.0.1:8080
  tokens:               # with none, "bot serve" makes one and prints a link
    - {name: admin, role: admin, token: "${ADMIN_TOKEN}"}
    - {name: api, role: analyst, token: "${API_TOKEN}"}
  # bench_cases: [cases.jsonl]  # what the Bench page runs on your data

health:                 # the checks behind /health; see docs/operations.md
  timeout: 5s           # raise it for a slow local model
  cache: 10s
  model_cache: 1m       # each check of a model is one small paid call

telemetry:
  log_format: ${LOG_FORMAT:-text}
  otlp:
    endpoint: ${OTEL_EXPORTER_OTLP_ENDPOINT}
    # headers: {Authorization: Bearer TOKEN}

feedback:               # see docs/feedback.md
  approve: ["📌"]       # from a role with verify, this makes a verified query
  review_channel: ""    # such as slack:C034CD; told of nominations and thumbs-downs

store:                  # answers, ratings and verified queries that replicas share
  url: ${STORE_URL}     # PostgreSQL
  retention_days: 0     # 0 keeps answers for ever

redis:                  # conversation state that replicas share
  url: ${REDIS_URL}

weaviate:               # a document index that replicas share
  url: ${WEAVIATE_URL}
