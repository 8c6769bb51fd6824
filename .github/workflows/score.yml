# One at a time, on the branch as it is by then, and whatever is missing or stale: close merges lose nothing.
name: Score

on:
  push:
    branches: [main]
  workflow_dispatch:

permissions: {}

concurrency:
  group: score

jobs:
  score:
    runs-on: ubuntu-24.04
    timeout-minutes: 350
    permissions:
      contents: read
    env:
      TAGBOARD_HOME: /home/runner/tagboard
      TAGBOARD_MIRROR: ${{ vars.TAGBOARD_MIRROR }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          ref: main
          fetch-depth: 0
          persist-credentials: false
      - uses: ./.github/actions/setup
        with:
          sandbox: "true"
      - uses: actions/cache/restore@55cc8345863c7cc4c66a329aec7e433d2d1c52a9 # v6.1.0
        with:
          path: ${{ env.TAGBOARD_HOME }}
          key: home-${{ github.run_id }}
          restore-keys: home-
      - run: tagboard ci score --out artifact
      - uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        if: ${{ !cancelled() }}
        with:
          name: scores-core
          path: artifact
          overwrite: true
      - uses: actions/cache/save@55cc8345863c7cc4c66a329aec7e433d2d1c52a9 # v6.1.0
        if: ${{ !cancelled() && hashFiles('artifact/results/**') != '' }}
        with:
          path: ${{ env.TAGBOARD_HOME }}
          key: home-${{ github.run_id }}

  publish:
    needs: score
    if: ${{ !cancelled() }} # one entry's failure holds back no other
    uses: ./.github/workflows/publish.yml
    permissions:
      contents: write # the factsheets
      pages: write # the site
      id-token: write # Pages asks for it
