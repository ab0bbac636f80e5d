"""AgentCore Evaluations as a surface.

judge.py       joins the service's rows to the run's loads, in every mode
on_demand.py   gets the rows by sending a session's spans
redaction.py   removes secrets from spans
"""
