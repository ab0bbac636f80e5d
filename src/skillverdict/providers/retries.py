"""One retry policy, which drives the retry loops of both boto3 and urllib3."""

import random
from collections.abc import Sequence
from typing import Literal

from skillverdict.model.judge import JudgeError
from skillverdict.providers.environment import TIMEOUT, read_timeout

Trouble = Literal["throttled", "fault", "no-connection", "timeout"]

# Quotas are counted by the minute, so throttling is outlasted; a dead host is reported at once.
ATTEMPTS: dict[Trouble, int] = {"throttled": 16, "fault": 5, "no-connection": 3, "timeout": 2}
STATUSES: dict[int, Trouble] = {
    429: "throttled",
    529: "throttled",
    **dict.fromkeys((408, 424, 500, 502, 503, 504), "fault"),
}
CONNECT_SECONDS = 3
FIRST_WAIT = 0.5
LONGEST_WAIT = 20
LONGEST_RETRY_AFTER = 60


def should_retry(troubles: Sequence[Trouble | None]) -> bool:
    """`troubles` has one entry for each attempt so far; None is one that a retry cannot mend."""
    last = troubles[-1]
    return last is not None and troubles.count(last) < ATTEMPTS[last]


def wait(attempts: int) -> float:
    """Seconds before the next attempt, with jitter so that parallel calls spread out."""
    return min(FIRST_WAIT * 2.0 ** (attempts - 1), LONGEST_WAIT) * random.uniform(0.5, 1)


def gave_up(trouble: Trouble | None, service: str, words: str) -> JudgeError:
    """A failure of one call, which says nothing about the next."""
    if trouble == "timeout":
        reason = f"{service} did not answer within {read_timeout():g} seconds."
        return JudgeError("failed", reason, f"Run the check again, or raise {TIMEOUT}.")
    if trouble == "throttled":
        fix = "Run the check again with fewer parallel calls, or raise the account's quota."
        return JudgeError("failed", f"{service} kept throttling the call: {words}", fix)
    reason = f"The call to {service} failed: {words}"
    return JudgeError("failed", reason, "Run the check again." if trouble else None)
