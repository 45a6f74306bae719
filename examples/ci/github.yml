# Save as .github/workflows/kernels.yml. The runners need profdb and ncu on PATH, and a label for their GPU.
# Replace the step "Build", and ./benchmark, with your own.
name: Kernel performance

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  gate:
    strategy:
      fail-fast: false
      matrix:
        gpu: [a100, h100]
    runs-on: [self-hosted, "${{ matrix.gpu }}"]
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # so that git can tell which commits of main this one has
      - name: Build
        run: make benchmark

      - name: Clear what an earlier job left
        run: rm -f history.sqlite* runs-*.sqlite*

      - uses: actions/cache/restore@v4
        with:
          path: history.sqlite
          key: profdb-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: profdb-

      # A database is worked on in a fresh folder, since SQLite would apply any log that lay beside it.
      - name: Gate
        # Only main may start without a baseline. A pull request that finds none has not been checked.
        run: |
          export PROFDB_DB="$RUNNER_TEMP/profdb.sqlite"
          if [ -f history.sqlite ]; then mv history.sqlite "$PROFDB_DB"; fi
          if [ "$GITHUB_EVENT_NAME" = push ]; then set -- --allow no-baseline; fi
          profdb gate "$@" --markdown gate.md --junit gate.xml --html gate.html \
            -- ncu --set full --import-source yes -o {} ./benchmark

      - name: Show the result
        if: ${{ !cancelled() }}
        run: if [ -f gate.md ]; then cat gate.md >> "$GITHUB_STEP_SUMMARY"; fi

      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: result-${{ matrix.gpu }}
          path: gate.*
          overwrite: true

      - name: Save the runs
        id: save
        if: ${{ !cancelled() && github.event_name == 'push' }}
        run: |
          profdb backup runs-${{ matrix.gpu }}.sqlite --db "$RUNNER_TEMP/profdb.sqlite"
          profdb check --db runs-${{ matrix.gpu }}.sqlite

      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() && steps.save.outcome == 'success' }}
        with:
          name: runs-${{ matrix.gpu }}
          path: runs-${{ matrix.gpu }}.sqlite
          overwrite: true
          retention-days: 7

  # Each job above had its own copy of the history. One job at a time adds their runs to the newest one.
  history:
    needs: gate
    if: ${{ !cancelled() && github.event_name == 'push' }}
    runs-on: self-hosted
    concurrency:
      group: profdb-history
      queue: max # By default a job that waits is cancelled by the next.
    steps:
      - name: Clear what an earlier job left
        run: rm -rf history.sqlite* runs

      - uses: actions/cache/restore@v4
        with:
          path: history.sqlite
          key: profdb-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: profdb-

      - uses: actions/download-artifact@v4
        with:
          pattern: runs-*
          path: runs
          merge-multiple: true

      - name: Merge
        run: |
          export PROFDB_DB="$RUNNER_TEMP/profdb.sqlite"
          if [ -f history.sqlite ]; then mv history.sqlite "$PROFDB_DB"; fi
          profdb merge runs/*.sqlite
          profdb backup history.sqlite
          profdb check --db history.sqlite

      - uses: actions/cache/save@v4
        with:
          path: history.sqlite
          key: profdb-${{ github.run_id }}-${{ github.run_attempt }}

      # A cache that could not be saved is only a warning. This makes it a failure, so that you run the job again.
      - uses: actions/cache/restore@v4
        with:
          path: history.sqlite
          key: profdb-${{ github.run_id }}-${{ github.run_attempt }}
          lookup-only: true
          fail-on-cache-miss: true
