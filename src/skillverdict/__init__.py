"""A pull-request gate on how AI agents use their skills."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from skillverdict.api import Report, Result, Run, UsageError, check, read

__all__ = ["Report", "Result", "Run", "UsageError", "check", "read"]


def __getattr__(name: str) -> Any:
    """Imports the API on first use, so that the command pays only for what it runs."""
    if name not in __all__:
        raise AttributeError(f"module 'skillverdict' has no attribute {name!r}")
    from skillverdict import api

    return getattr(api, name)
