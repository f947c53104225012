# Fuzzes the scenarios in four shards, then judges their union. To use it in another project, change
# SCENARIOS and the step that builds Subloop.
name: Fuzz

on:
  push:
    branches: [main]
  pull_request:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:

permissions:
  contents: read

env:
  SCENARIOS: scenarios

jobs:
  shard:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v4
      - name: Build Subloop
        run: make deps && make -j"$(nproc)"
      - name: Fuzz
        env:
          SHARD: ${{ matrix.shard }}/${{ strategy.job-total }}
          # Every shard needs the same seed. Nightly jobs get a new one, so as to try new runs.
          SEED: ${{ github.event_name == 'schedule' && github.run_id || 0 }}
        run: build/subloop fuzz "$SCENARIOS" --shard "$SHARD" --seed "$SEED" --time 2s --out build/shards
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: shard-${{ matrix.shard }}
          path: build/shards

  merge:
    needs: shard
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v4
      - name: Build Subloop
        run: make deps && make -j"$(nproc)"
      - uses: actions/download-artifact@v4
        with:
          pattern: shard-*
          merge-multiple: true
          path: build/shards
      - name: Merge
        run: |
          mkdir -p build/reports
          build/subloop merge build/shards --coverage \
            --junit build/reports/junit.xml --lcov build/reports/scenarios.info
      - name: Render the coverage
        if: ${{ !cancelled() }}
        run: genhtml --branch-coverage --output-directory build/reports/coverage build/reports/scenarios.info
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: reports
          path: |
            build/reports
            build/shards
