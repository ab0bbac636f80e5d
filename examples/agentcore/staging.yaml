# Before a release: the staging runtime has just answered these prompts, and AgentCore scores the
# traces on demand.
skills: ../skills

cases:
  - name: book-leave
    cloudwatch: &staging
      runtime: hr_assistant-a1B2c3D4e5
      endpoint: staging
      last_hours: 0.5
    pick:
      prompt: Book me three days off from Monday 10 May 2027.
    expect: [pto-planning]

  - name: small-talk
    cloudwatch: *staging
    pick:
      prompt: Thanks, that is all for today.
    expect: []

surfaces:
  staging:
    judge: agentcore
    thresholds:
      following: {pass_at: 0.75}
