name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions: {}

concurrency:
  group: test-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        python: ["3.14", "3.15"]
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: ./.github/actions/setup
        with:
          python: ${{ matrix.python }}
          sandbox: "true"
      - name: Install actionlint
        run: |
          "$CONDA/bin/conda" create -qy -p "$RUNNER_TEMP/actionlint" --override-channels -c conda-forge actionlint=1.7.12
          sudo ln -s "$RUNNER_TEMP/actionlint/bin/actionlint" /usr/local/bin/actionlint
      - run: .ci/run
