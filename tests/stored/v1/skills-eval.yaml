skills: skills
cases:
- name: pay
  trajectories: runs/pay/*
  expect: refund
- name: known
  trajectories: runs/known/*
  expect: refund
surfaces:
  ci:
    judge: bedrock
    evaluators:
    - following
block: new
