# Records what a change made stale, keeps the runs in the Actions cache, and then runs the gate.
# Require the check "skills". Add no path filter: a required check that is skipped never ends.
# Protect .github/ with CODEOWNERS: a pull request runs its own copy of this file.
name: Skills

on:
  pull_request:
  merge_group:
  push:
    branches: [main]
  schedule:
    - cron: "17 4 * * 1,4" # GitHub drops a cache that was not used for seven days

permissions: {}

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  skills:
    name: skills
    runs-on: ubuntu-latest
    timeout-minutes: 150
    permissions:
      contents: read
      pull-requests: write # the comment
    env:
      SKILLS_CONFIG: skills-eval.yaml
      SKILL_RUNS: skill-runs
      # Forks and Dependabot get no keys. They are checked against the default branch's runs.
      OUTSIDE: >-
        ${{ github.event_name == 'pull_request'
        && (github.event.pull_request.head.repo.full_name != github.repository
        || startsWith(github.head_ref, 'dependabot/')) }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false

      - name: Drop committed runs, which anyone could have written
        run: rm -rf -- "$SKILL_RUNS"

      - name: Restore the default branch's runs and judge answers
        uses: actions/cache/restore@55cc8345863c7cc4c66a329aec7e433d2d1c52a9 # v6.1.0
        with:
          path: |
            ${{ env.SKILL_RUNS }}
            ${{ runner.temp }}/skillverdict-cache
          key: skill-runs:${{ github.ref }}:${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: "skill-runs:refs/heads/${{ github.event.repository.default_branch }}:"

      - id: own
        name: Add those of this pull request's earlier jobs
        if: env.OUTSIDE != 'true'
        uses: actions/cache/restore@55cc8345863c7cc4c66a329aec7e433d2d1c52a9 # v6.1.0
        with:
          path: |
            ${{ env.SKILL_RUNS }}
            ${{ runner.temp }}/skillverdict-cache
          key: skill-runs:${{ github.ref }}:${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: "skill-runs:${{ github.ref }}:"

      # If one of the next three steps fails, the gate still comments, and says what is missing.
      - if: env.OUTSIDE != 'true'
        continue-on-error: true
        uses: YOUR_OWN_COPY/skillverdict/setup@v0 # zizmor: ignore[unpinned-uses]

      - name: Install the agent
        if: env.OUTSIDE != 'true'
        continue-on-error: true
        run: npm install --global @anthropic-ai/claude-code@2.1.358 # zizmor: ignore[adhoc-packages]

      # With `exec`, a cancelled job interrupts `record` itself, which then ends its agents.
      - id: record
        name: Record what is missing
        if: env.OUTSIDE != 'true'
        continue-on-error: true
        timeout-minutes: 120
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          SKILLVERDICT_CACHE_DIR: ${{ runner.temp }}/skillverdict-cache
        run: exec skillverdict record --stale --config "$SKILLS_CONFIG" --max-runs 500

      - id: gate
        uses: YOUR_OWN_COPY/skillverdict@v0 # zizmor: ignore[unpinned-uses]
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
        with:
          config: ${{ env.SKILLS_CONFIG }}
          record-outcome: ${{ steps.record.outcome }}

      - id: latest
        name: Tell an old job that is run again, whose runs must not replace newer ones
        if: >-
          always() && github.run_attempt != '1'
          && (github.event_name == 'push' || github.event_name == 'schedule')
        continue-on-error: true
        env:
          GH_TOKEN: ${{ github.token }}
        run: test "$(gh api "repos/$GITHUB_REPOSITORY/git/ref/heads/$GITHUB_REF_NAME" --jq .object.sha)" = "$GITHUB_SHA"

      - name: Save runs and answers, failed ones too, so that a new attempt cannot replace them
        if: always() && steps.own.outcome == 'success' && steps.latest.outcome != 'failure'
        uses: actions/cache/save@55cc8345863c7cc4c66a329aec7e433d2d1c52a9 # v6.1.0
        with:
          path: |
            ${{ env.SKILL_RUNS }}
            ${{ runner.temp }}/skillverdict-cache
          key: skill-runs:${{ github.ref }}:${{ github.run_id }}-${{ github.run_attempt }}

      - name: Keep the report
        if: ${{ !cancelled() && steps.gate.outputs.report }}
        uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        with:
          name: skillverdict-report
          path: skillverdict-report
          overwrite: true

      - name: Keep the runs, for `gh run download`
        if: ${{ !cancelled() && steps.gate.outputs.report }}
        uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        with:
          name: skill-runs
          path: ${{ env.SKILL_RUNS }}
          overwrite: true
          retention-days: 7
