# Runs a stranger's code, so it has no secrets and cannot write.
name: Preview

on:
  pull_request:
    paths: ["submissions/**", "leaderboard/**"]

permissions: {}

concurrency:
  group: preview-${{ github.ref }}
  cancel-in-progress: true

jobs:
  preview:
    runs-on: ubuntu-24.04
    timeout-minutes: 350
    permissions:
      contents: read
    steps:
      # This is the merge commit, whose first parent is the base branch.
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          fetch-depth: 2
          persist-credentials: false
      - uses: ./.github/actions/setup
        with:
          sandbox: "true"
      - run: tagboard ci preview --base HEAD^1 --author "$AUTHOR" --trusted "$TRUSTED" --out artifact
        env:
          AUTHOR: ${{ github.event.pull_request.user.login }}
          TRUSTED: ${{ github.event.pull_request.head.repo.full_name == github.repository }}
      - uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        if: ${{ !cancelled() }}
        with:
          name: preview
          path: artifact
          if-no-files-found: ignore
          retention-days: 14
