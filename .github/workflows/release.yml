name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: write

jobs:
  release:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - run: deploy/release.sh "$GITHUB_REF_NAME"
      - name: Ask the demo, from an empty folder
        run: |
          cd "$(mktemp -d)"
          tar -xzf "$GITHUB_WORKSPACE"/dist/*_linux_amd64.tar.gz --strip-components 1 --wildcards '*/bot'
          ./bot ask --json "How does our Rock revenue compare to global industry trends?" | grep '"outcome":"answered"'
      - run: gh release create "$GITHUB_REF_NAME" --generate-notes dist/*
        env:
          GH_TOKEN: ${{ github.token }}
