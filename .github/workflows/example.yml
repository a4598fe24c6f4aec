# Runs the action on the cold-tier example. In your own repository, trigger it on pull_request, name the
# action by its repository and commit, and leave fail-on at its default.
name: example
on: workflow_dispatch

permissions:
  contents: read
  security-events: write

jobs:
  schedlint:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false

      - id: schedlint
        uses: ./
        with:
          working-directory: fixtures/examples/cold-tier
          nodes: nodes.yaml
          paths: chart
          fail-on: never
          sarif-file: ${{ runner.temp }}/schedlint.sarif

      # After exit code 2 the report is partial, and would close alerts that are still true.
      - if: ${{ !cancelled() && contains(fromJSON('["0", "1"]'), steps.schedlint.outputs.exit-code) }}
        uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: ${{ runner.temp }}/schedlint.sarif
