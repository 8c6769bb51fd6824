# Runs do not queue: GitHub would cancel all but the last that wait, and with them the entries of those pushes.
name: Score

on:
  push:
    branches: [main]
  workflow_dispatch:
    inputs:
      entries:
        description: Names in submissions/, * for all, or none to only publish the site
        type: string
        default: ""
      suite:
        description: The suite
        type: choice
        options: [board, core, open, fusion, tag4lp]
      task:
        description: The task
        type: choice
        options: [both, link, node]

permissions: {}

env:
  SUITE: ${{ inputs.suite || 'board' }}

jobs:
  plan:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    permissions:
      contents: read
    outputs:
      jobs: ${{ steps.matrix.outputs.jobs }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: ./.github/actions/setup
      - id: matrix
        run: tagboard ci matrix --suite "$SUITE" --task "$TASK" --entries "$ENTRIES" --since "$BEFORE"
        env:
          TASK: ${{ inputs.task || 'both' }}
          ENTRIES: ${{ inputs.entries }}
          BEFORE: ${{ github.event.before }}

  score:
    needs: plan
    if: needs.plan.outputs.jobs != '[]'
    runs-on: ubuntu-24.04
    timeout-minutes: 355
    permissions:
      contents: read
    strategy:
      fail-fast: false
      matrix:
        include: ${{ fromJSON(needs.plan.outputs.jobs) }}
    env:
      DATASET: ${{ matrix.dataset }}
      TASK: ${{ matrix.task }}
      ENTRIES: ${{ matrix.entries }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          ref: main
          persist-credentials: false
      - uses: ./.github/actions/setup
        with:
          sandbox: "true"
      # The token is gone before an entry runs. No workflow has a cache, as forks could read gated weights from it.
      - run: tagboard ci download --suite "$SUITE" --task "$TASK" --dataset "$DATASET" --entries "$ENTRIES"
        timeout-minutes: 20
        env:
          HF_TOKEN: ${{ secrets.HF_TOKEN }}
      - run: tagboard ci score --suite "$SUITE" --task "$TASK" --dataset "$DATASET" --entries "$ENTRIES" --out artifact
      - uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        if: ${{ !cancelled() }}
        with:
          name: scores-${{ strategy.job-index }}
          path: artifact
          overwrite: true

  # It can write, so it runs no entry's code.
  publish:
    needs: score
    if: ${{ !cancelled() }} # one entry's failure holds back no other, and a withdrawal needs no scoring
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    environment: publish
    permissions:
      contents: write # the factsheets, while main is unprotected and there is no deploy key
      pages: read # the site's address
    outputs:
      url: ${{ steps.pages.outputs.url }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          ref: main
          ssh-key: ${{ secrets.DEPLOY_KEY }}
          persist-credentials: true # for the push
      - uses: ./.github/actions/setup
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          pattern: scores-*
          path: ${{ runner.temp }}/artifacts
      - run: tagboard ci publish "$RUNNER_TEMP/artifacts" --push
      - id: pages
        run: tagboard ci pages
        env:
          GITHUB_TOKEN: ${{ github.token }}

  site:
    needs: publish
    if: ${{ !cancelled() && needs.publish.outputs.url != '' }}
    runs-on: ubuntu-24.04
    timeout-minutes: 40
    concurrency:
      group: pages # each builds main as it is by then, so the last one is the newest
    environment:
      name: github-pages
      url: ${{ needs.publish.outputs.url }}
    permissions:
      contents: read
      pages: write # the site
      id-token: write # Pages asks for it
    env:
      SITE_URL: ${{ needs.publish.outputs.url }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          ref: main
          persist-credentials: false
      - uses: ./.github/actions/setup
      # The site offers the open graphs. Its last version is their mirror, so it outlasts their repositories.
      - run: TAGBOARD_MIRROR="${TAGBOARD_MIRROR:-$SITE_URL/data}" tagboard ci download --suite open --entries ""
      - run: >-
          tagboard site leaderboard/results --out leaderboard/site
          --repository "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY" --url "$SITE_URL"
      - uses: actions/upload-pages-artifact@fc324d3547104276b827a68afc52ff2a11cc49c9 # v5.0.0
        with:
          path: leaderboard/site
      - uses: actions/deploy-pages@cd2ce8fcbc39b97be8ca5fce6e763baed58fa128 # v5.0.0
