# Copy this to .github/workflows/refute.yml, and commit refute/refute.lock.
name: refute

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

env:
  # Set this variable of the repository to the git URL that you install cargo-refute from.
  REFUTE_GIT: ${{ vars.REFUTE_GIT }}
  # And this one to a commit there. Cached verdicts last only as long as the tool stays the same.
  REFUTE_REV: ${{ vars.REFUTE_REV }}

jobs:
  tool:
    runs-on: ubuntu-latest
    steps:
      - id: cache
        uses: actions/cache@v4
        with:
          path: ~/tool
          key: cargo-refute-${{ env.REFUTE_REV }}
      - if: steps.cache.outputs.cache-hit != 'true'
        run: cargo install --locked --root ~/tool --git "$REFUTE_GIT" --rev "$REFUTE_REV" cargo-refute

  check:
    needs: tool
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v5
      - uses: actions/cache/restore@v4
        with:
          path: ~/tool
          key: cargo-refute-${{ env.REFUTE_REV }}
          fail-on-cache-miss: true
      - run: echo ~/tool/bin >> "$GITHUB_PATH"
      - uses: actions/cache@v4
        with:
          path: |
            ~/.cache/cargo-refute
            target/refute/verdicts
          key: verdicts-${{ matrix.shard }}-${{ github.sha }}
          restore-keys: verdicts-${{ matrix.shard }}-
      # Status 2 is an error. Any other is a result, on which the merge decides.
      - run: cargo refute check --ci --workspace --partition "$SHARD/$SHARDS" --format json > "shard-$SHARD.json" || [ $? -ne 2 ]
        env:
          SHARD: ${{ matrix.shard }}
          SHARDS: ${{ strategy.job-total }}
      - uses: actions/upload-artifact@v4
        with:
          name: shard-${{ matrix.shard }}
          path: |
            shard-*.json
            target/refute/witnesses

  merge:
    needs: check
    # If it were skipped after a shard had failed, it would count as passed.
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    permissions:
      contents: read
      security-events: write
    steps:
      - uses: actions/checkout@v5
      - uses: actions/cache/restore@v4
        with:
          path: ~/tool
          key: cargo-refute-${{ env.REFUTE_REV }}
          fail-on-cache-miss: true
      - run: echo ~/tool/bin >> "$GITHUB_PATH"
      - uses: actions/download-artifact@v5
        with:
          pattern: shard-*
          merge-multiple: true
      - run: cargo refute report --ci --merge shard-*.json --format sarif > refute.sarif || [ $? -ne 2 ]
      - run: cargo refute report --ci --merge shard-*.json
      - if: ${{ !cancelled() && hashFiles('target/refute/report.html') != '' }}
        uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: refute.sarif
          category: refute
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: report
          path: target/refute/report.html
