# Written by `skillverdict calibrate`. Commit it.
version: 1
trials:
  trials: 5
  min_pass: 4
  basis:
    false_red: 0.3306
    good_runs: 5
    failed: 0
    detects_fall_to: 0.34
surfaces:
  ci:
    judge: bedrock
    model: global.anthropic.claude-sonnet-4-6
    prompts: '1'
    evaluators:
      following:
        min_rate: 1.0
        basis:
          good_runs: 5
          failed: 0
          detects_fall_to: 0.34
