# Save as .github/workflows/kernels.yml. It measures a pull request and the commit that it is based on, in turn
# on one runner, and keeps no history. The runner needs profdb and ncu on PATH. Replace `make benchmark`, and
# benchmark, with your own.
name: Kernel performance

on: pull_request

permissions:
  contents: read

jobs:
  gate:
    runs-on: [self-hosted, a100]
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # so that git can find the merge base

      - name: Build both
        run: |
          git worktree add --force --detach "$RUNNER_TEMP/base" "$(git merge-base HEAD "origin/$GITHUB_BASE_REF")"
          (cd "$RUNNER_TEMP/base" && make benchmark)
          make benchmark

      - name: Gate
        run: |
          profdb gate --db "$RUNNER_TEMP/profdb.sqlite" --markdown gate.md \
            --against "ncu --set full -o {} '$RUNNER_TEMP/base/benchmark'" \
            -- ncu --set full -o {} ./benchmark

      - name: Show the result
        if: ${{ !cancelled() }}
        run: if [ -f gate.md ]; then cat gate.md >> "$GITHUB_STEP_SUMMARY"; fi
