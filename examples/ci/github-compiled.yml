# Save as .github/workflows/compiled.yml. It compiles a pull request and the commit that it is based on, compares
# their kernels, and posts the result as a comment. It needs no GPU and keeps no history.
#
# Set the repository variable PROFDB_URL to where you keep profdb's tarball. Replace `make libkernels.so`, and
# libkernels.so, with your own; compile with -lineinfo, so that the comment can name source lines.
name: Compiled kernels

on: pull_request

permissions:
  contents: read
  pull-requests: write

jobs:
  gate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # so that git can find the merge base

      - name: Install
        env:
          PROFDB_URL: ${{ vars.PROFDB_URL }}
        run: |
          tools=$RUNNER_TEMP/tools
          "$CONDA/bin/conda" create --yes --quiet --prefix "$tools" --override-channels --channel conda-forge \
            cuda-nvcc-impl=13 cuda-cuobjdump=13 cuda-nvdisasm=13
          curl --fail --silent --show-error --location "$PROFDB_URL" | tar -xz --strip-components=1 -C "$tools"
          echo "$tools/bin" >> "$GITHUB_PATH"

      - name: Build both
        run: |
          git worktree add --force --detach "$RUNNER_TEMP/base" "$(git merge-base HEAD "origin/$GITHUB_BASE_REF")"
          (cd "$RUNNER_TEMP/base" && make libkernels.so)
          make libkernels.so

      - name: Gate
        run: |
          profdb gate --db "$RUNNER_TEMP/profdb.sqlite" --markdown gate.md \
            --against "cp '$RUNNER_TEMP/base/libkernels.so' {}" \
            -- cp libkernels.so {}

      - name: Show the result
        if: ${{ !cancelled() }}
        run: if [ -f gate.md ]; then cat gate.md >> "$GITHUB_STEP_SUMMARY"; fi

      # The token of a pull request from a fork may not comment.
      - name: Comment
        if: ${{ !cancelled() && !github.event.pull_request.head.repo.fork }}
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.number }}
        run: if [ -f gate.md ]; then gh pr comment "$NUMBER" --body-file gate.md --edit-last --create-if-none; fi
