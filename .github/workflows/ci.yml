name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ci-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    container:
      image: golang:1.26-bookworm
      options: --privileged # Weaviate is tested in a network namespace
    env:
      FOOTNOTE_WITHOUT_SHARED: "1" # the public benchmarks are not in the repository
    steps:
      - uses: actions/checkout@v5
      - run: |
          git config --global --add safe.directory "$GITHUB_WORKSPACE"
          apt-get update -qq && apt-get install -y -qq --no-install-recommends python3-venv zstd
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
      - uses: actions/cache@v4
        with:
          path: |
            ~/.cache/footnote-ci
            ~/.cache/go-build
            /go/pkg/mod
          key: ci-${{ hashFiles('go.sum', '.ci/**') }}
          restore-keys: ci-
      - run: .ci/run

  image:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - name: Start the compose file, and wait until it is healthy
        run: |
          echo "POSTGRES_PASSWORD=$(openssl rand -hex 24)" >.env
          docker compose --env-file .env -f deploy/compose.yaml up --build --detach
          curl --fail --retry 20 --retry-delay 3 --retry-all-errors http://127.0.0.1:8080/health
      - if: failure()
        run: docker compose --env-file .env -f deploy/compose.yaml logs
