# The end of Score and of Suite. It can write, so it runs no entry's code.
name: Publish

on:
  workflow_call:

permissions: {}

jobs:
  commit:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    permissions:
      contents: write # the factsheets
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          ref: main
          fetch-depth: 0
          persist-credentials: true # for the push
      - uses: ./.github/actions/setup
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          pattern: scores-*
          path: ${{ runner.temp }}/artifacts
      - run: tagboard ci publish "$RUNNER_TEMP/artifacts" --push
      # A push with the job's own token starts no workflow, so the site is built here.
      - run: >-
          tagboard site leaderboard/results --out leaderboard/site
          --repository "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY" ${SITE_URL:+--url "$SITE_URL"}
        env:
          SITE_URL: ${{ vars.SITE_URL }}
      - uses: actions/upload-pages-artifact@fc324d3547104276b827a68afc52ff2a11cc49c9 # v5.0.0
        with:
          path: leaderboard/site

  deploy:
    needs: commit
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    permissions:
      pages: write # the site
      id-token: write # Pages asks for it
    concurrency:
      group: pages
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@cd2ce8fcbc39b97be8ca5fce6e763baed58fa128 # v5.0.0
