"""Plan, read, check, judge, decide.

Start at check.py. In the order of a check:

plan.py         the policy and its scope, with options.py, scope.py and base.py
collect.py      goes through the cases while the judges of surfaces.py work behind
trials.py       a case -> its runs
evaluation.py   a run -> its results, and with excerpt.py its timeline
remarks.py      what the report says about how it was made
outputs.py      writes the files; stored.py reads and writes report.json

snapshot.py reads another commit, from git.py or from GitHub. fork.py verifies a fork's files, and
agentcore/ works against AWS. merge.py, checklist.py, record/, calibration/ and scaffold/ (`init`)
are the other commands.
"""
