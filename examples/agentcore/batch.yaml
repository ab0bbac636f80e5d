# Before a catalog change: one batch evaluation of the last week. Keep its report as the baseline.
skills: ../skills

cases:
  - name: last-week
    cloudwatch:
      runtime: hr_assistant-a1B2c3D4e5
      last_hours: 168

surfaces:
  history:
    judge: agentcore
    mode: batch
    thresholds:
      selection: {min_rate: 0.9}
      following: {pass_at: 0.75, min_rate: 0.8}
