name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  ci:
    runs-on: ubuntu-latest
    # The scripts in .ci install what they need, as root on Debian.
    container: rust:1.95-bookworm
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: rustup component add clippy rustfmt
      - uses: mamba-org/setup-micromamba@v2
      - run: .ci/run
      - name: Try the Action on the demo
        uses: ./
        with:
          binary: target/debug/testaudit
          scope: all
          paths: corpora/demo
          args: --root=corpora/demo
          fail-on: never
