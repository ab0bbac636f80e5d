# After a release: AgentCore scores a sample of live sessions, and a daily check gates on them.
# Set it up with `skillverdict deploy --config examples/agentcore/monitoring.yaml`.
skills: ../skills

cases:
  - name: last-day
    cloudwatch:
      runtime: hr_assistant-a1B2c3D4e5
      last_hours: 24

evaluators:
  asked-for:
    template: |
      The employee wrote: {user_message}
      The agent then loaded the skill {invoked_skill}.
      Had the employee asked for something to be done or looked up?
    scale:
      - {label: Asked, value: 1, definition: The message holds a request or a question.}
      - {label: Unprompted, value: 0, definition: The message is a greeting or a remark.}

surfaces:
  production:
    judge: agentcore
    mode: online
    online:
      name: hr_assistant_skills
      role_arn: arn:aws:iam::123456789012:role/skillverdict-online
      sampling_percent: 10
      min_samples: 30
    thresholds:
      selection: {min_rate: 0.9}
      following: {pass_at: 0.75, min_rate: 0.8}
      asked-for: {min_rate: 0.9}
