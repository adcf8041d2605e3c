# Opens one pull request with the lessons in this repository's shared log, and keeps it up to date.
#
# It needs "Allow GitHub Actions to create and approve pull requests", under
# Settings > Actions > General. If a secret called SKILLLOG_TOKEN exists, that token is used
# instead, and your checks then run on the pull request without an approval.
name: Skill improvements

on:
  schedule:
    # Runs on the full hour are often late or dropped.
    - cron: "7 6 * * *"
      timezone: "Etc/UTC"
  workflow_dispatch:

permissions:
  contents: write
  pull-requests: write

concurrency:
  group: skilllog
  cancel-in-progress: false

env:
  SKILLLOG_GIT: "REPLACE-WITH-GIT-URL"
  SKILLLOG_REV: "REPLACE-WITH-COMMIT-OR-TAG"

jobs:
  propose:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - id: cache
        uses: actions/cache/restore@v6
        with:
          path: ~/.skilllog
          key: skilllog-ubuntu-24.04-${{ env.SKILLLOG_GIT }}-${{ env.SKILLLOG_REV }}

      # This comes before the checkout, so the build sees neither the token nor the repository.
      - name: Install skill-analyzer
        if: steps.cache.outputs.cache-hit != 'true'
        run: |
          rustup toolchain install stable --profile minimal
          cargo +stable install skilllog --bin skill-analyzer --locked \
            --git "$SKILLLOG_GIT" --rev "$SKILLLOG_REV" --root ~/.skilllog

      - if: steps.cache.outputs.cache-hit != 'true'
        uses: actions/cache/save@v6
        with:
          path: ~/.skilllog
          key: ${{ steps.cache.outputs.cache-primary-key }}

      - uses: actions/checkout@v7
        with:
          token: ${{ secrets.SKILLLOG_TOKEN || github.token }}

      - name: Open or update the pull request
        run: ~/.skilllog/bin/skill-analyzer --pr
        env:
          GH_TOKEN: ${{ secrets.SKILLLOG_TOKEN || github.token }}
