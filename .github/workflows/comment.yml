name: Comment

# A fork's workflow cannot comment. This one runs the default branch's code alone, and reads the artifact as data.
on: # zizmor: ignore[dangerous-triggers]
  workflow_run:
    workflows: [Preview]
    types: [completed]

permissions: {}

concurrency:
  group: comment-${{ github.event.workflow_run.head_repository.id }}-${{ github.event.workflow_run.head_branch }}

jobs:
  comment:
    if: github.event.workflow_run.event == 'pull_request' && github.event.workflow_run.conclusion != 'cancelled'
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    permissions:
      actions: read # the artifact
      contents: read
      pull-requests: write # the comment
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: ./.github/actions/setup
      # Outside the checkout, so that it replaces no code. A preview that broke the rules has no artifact.
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        continue-on-error: true
        with:
          name: preview
          path: ${{ runner.temp }}/artifacts
          run-id: ${{ github.event.workflow_run.id }}
          github-token: ${{ github.token }}
      - run: tagboard ci comment "$RUNNER_TEMP/artifacts"
        env:
          GITHUB_TOKEN: ${{ github.token }}
