# Checks the lessons on several machines at once, then builds the zip from their results.
name: Course

on:
  push:
  pull_request:
  workflow_dispatch:
  schedule:
    # Weekly, against the newest dependencies: a failure warns that the course is going stale.
    - cron: "23 4 * * 1"

permissions:
  contents: read

env:
  # EDIT THIS LINE: the command that installs lessonsmith, such as `cargo install --locked --git URL`.
  INSTALL: echo "::error::Set INSTALL in .github/workflows/course.yml to the command that installs lessonsmith"; exit 1
  # Outside the course, so that no lesson can lean on the files around it.
  LESSONSMITH_CACHE_DIR: /tmp/lessonsmith

jobs:
  tool:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - id: cache
        uses: actions/cache@v4
        with:
          path: ~/.cargo/bin/lessonsmith
          key: tool-${{ runner.os }}-${{ hashFiles('.github/workflows/course.yml') }}
      - if: steps.cache.outputs.cache-hit != 'true'
        run: bash -ec "$INSTALL"
      - run: cp "$(command -v lessonsmith)" "$RUNNER_TEMP/lessonsmith"
      - uses: actions/upload-artifact@v4
        with:
          name: tool
          path: ${{ runner.temp }}/lessonsmith

  verify:
    needs: tool
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        # Add numbers as the course grows.
        shard: [1, 2, 3]
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v4
        with:
          name: tool
          path: ~/.cargo/bin
      - run: chmod +x ~/.cargo/bin/lessonsmith
      - if: github.event_name != 'schedule'
        uses: actions/cache@v4
        with:
          path: |
            ${{ env.LESSONSMITH_CACHE_DIR }}
            ~/.cargo/registry
            ~/.cargo/git
          key: shard-${{ matrix.shard }}-${{ runner.os }}-${{ github.sha }}
          restore-keys: shard-${{ matrix.shard }}-${{ runner.os }}-
      - if: github.event_name == 'schedule'
        run: lessonsmith update
      - run: lessonsmith verify --shard ${{ matrix.shard }}/${{ strategy.job-total }} --junit "$RUNNER_TEMP/report.xml"
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: report-${{ matrix.shard }}
          path: ${{ runner.temp }}/report.xml
      - uses: actions/upload-artifact@v4
        with:
          name: receipts-${{ matrix.shard }}
          path: ${{ env.LESSONSMITH_CACHE_DIR }}/receipts
          if-no-files-found: ignore

  build:
    if: github.event_name != 'schedule'
    needs: verify
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v4
        with:
          name: tool
          path: ~/.cargo/bin
      - run: chmod +x ~/.cargo/bin/lessonsmith
      # With the shards' receipts, the build checks nothing again.
      - uses: actions/download-artifact@v4
        with:
          pattern: receipts-*
          merge-multiple: true
          path: ${{ env.LESSONSMITH_CACHE_DIR }}/receipts
      - run: lessonsmith build
      - uses: actions/upload-artifact@v4
        with:
          name: course
          path: dist/*.zip*
          if-no-files-found: error
