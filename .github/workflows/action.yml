name: Action

on:
  pull_request:
  merge_group:
  push:
    branches: [main]

permissions: {}

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  examples:
    name: examples
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      contents: read
      pull-requests: write # the passing example's comment
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false

      - name: The passing example
        uses: ./ # zizmor: ignore[self-repository]
        with:
          config: examples/passing/skills-eval.yaml

      - name: The failing example
        id: failing
        uses: ./ # zizmor: ignore[self-repository]
        continue-on-error: true
        with:
          config: examples/failing/skills-eval.yaml
          github-token: "" # no red comment on every pull request

      - name: It went red, and not by an error
        env:
          RESULT: ${{ steps.failing.outcome }} ${{ steps.failing.outputs.verdict }}
        run: test "$RESULT" = "failure fail"
