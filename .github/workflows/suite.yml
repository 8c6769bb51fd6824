# Downloads, locks and scores a whole suite, in a job per dataset and entry.
name: Suite

on:
  workflow_dispatch:
    inputs:
      suite:
        description: The suite
        type: choice
        options: [fusion, tag4lp, core]
      task:
        description: The task
        type: choice
        options: [both, link, node]
      entries:
        description: Names in submissions/, or none for all
        type: string
        default: ""

permissions: {}

concurrency:
  group: suite

env:
  SUITE: ${{ inputs.suite }}
  TASK: ${{ inputs.task }}
  TAGBOARD_MIRROR: ${{ vars.TAGBOARD_MIRROR }}

jobs:
  plan:
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    permissions:
      contents: read
    outputs:
      jobs: ${{ steps.matrix.outputs.jobs }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          ref: main
          persist-credentials: false
      - uses: ./.github/actions/setup
      - id: matrix
        run: tagboard ci matrix --suite "$SUITE" --task "$TASK" --entries "$ENTRIES"
        env:
          ENTRIES: ${{ inputs.entries }}

  score:
    needs: plan
    if: needs.plan.outputs.jobs != '[]'
    runs-on: ubuntu-24.04
    timeout-minutes: 350
    permissions:
      contents: read
    strategy:
      fail-fast: false
      matrix:
        include: ${{ fromJSON(needs.plan.outputs.jobs) }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          ref: main
          persist-credentials: false
      - uses: ./.github/actions/setup
        with:
          sandbox: "true"
      - run: tagboard ci score --suite "$SUITE" --task "$TASK" --dataset "$DATASET" --entries "$ENTRIES" --out artifact
        env:
          DATASET: ${{ matrix.dataset }}
          ENTRIES: ${{ matrix.entries }}
      - uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        if: ${{ !cancelled() }}
        with:
          name: scores-${{ strategy.job-index }}
          path: artifact
          overwrite: true

  publish:
    needs: score
    if: ${{ !cancelled() && needs.score.result != 'skipped' }}
    uses: ./.github/workflows/publish.yml
    permissions:
      contents: write # the factsheets
      pages: write # the site
      id-token: write # Pages asks for it
