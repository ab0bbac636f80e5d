"""A pull-request gate on how AI agents use their skills."""
