"""The stages that work against an AWS account. A check that needs none never imports them.

account.py      builds the rest, once for a check
evaluators.py   a check's name -> an evaluator in the account
cloudwatch.py   a case's sessions, once they have arrived in full
trials.py       sessions -> trials
batch.py        rows from batch evaluations
online.py       rows from continuous evaluation, and the sessions that it sampled
deploy.py       the config -> evaluators and an online evaluation config
fetch.py        sessions -> files
"""
