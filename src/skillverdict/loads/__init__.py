"""Trajectory -> Run: which skills the agent received, and what each call really did."""
