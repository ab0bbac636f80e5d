"""Exact binomial arithmetic."""

from functools import cache
from math import exp, lgamma, log, log1p, sqrt


def chance_of(k: int, n: int, p: float) -> float:
    """P(X = k) for X ~ Binomial(n, p)."""
    if p in (0, 1):
        return float(k == n * p)
    return exp(lgamma(n + 1) - lgamma(k + 1) - lgamma(n - k + 1) + k * log(p) + (n - k) * log1p(-p))


def at_most(k: int, n: int, p: float) -> float:
    """P(X <= k). It sums the smaller tail, and only as far as its terms count."""
    if k < 0 or k >= n:
        return float(k >= 0)
    if p in (0, 1):
        return 1.0 - p
    is_lower = k < n * p
    if not is_lower:
        k, p = n - k - 1, 1 - p
    tail, term = 0.0, chance_of(k, n, p)
    while term > tail * 1e-17:
        tail += term
        term *= k * (1 - p) / ((n - k + 1) * p)
        k -= 1
    return tail if is_lower else 1 - tail


@cache
def upper_bound(k: int, n: int, confidence: float) -> float:
    """The one-sided Clopper-Pearson bound on a rate that was seen k times in n."""
    low, high = 0.0, 1.0
    while k < n and high - low > 1e-10:
        middle = (low + high) / 2
        low, high = (middle, high) if at_most(k, n, middle) > 1 - confidence else (low, middle)
    return high


@cache
def interval(k: int, n: int, level: float = 0.95) -> tuple[float, float] | None:
    """The two-sided Clopper-Pearson interval."""
    if not n:
        return None
    side = (1 + level) / 2
    return round(1 - upper_bound(n - k, n, side), 4), round(upper_bound(k, n, side), 4)


def paired_interval(won: int, lost: int, pairs: int) -> tuple[float, float]:
    """A 95% interval of (won - lost) / pairs. A tie never shows more than a win would have."""
    low, high = _joined_interval(won, lost, pairs)
    all_won, all_lost = (
        _joined_interval(pairs - lost, lost, pairs),
        _joined_interval(won, pairs - won, pairs),
    )
    return min(low, all_won[0]), max(high, all_lost[1])


def _joined_interval(won: int, lost: int, pairs: int) -> tuple[float, float]:
    """From the exact intervals of the two shares.

    Newcombe's square-and-add rule joins them, allowing for a pair being one or the other.
    With few pairs that rule covers too little, which starting from 97% intervals makes up for.
    """
    if not (wins := interval(won, pairs, 0.97)) or not (losses := interval(lost, pairs, 0.97)):
        return -1.0, 1.0
    win, loss = won / pairs, lost / pairs
    odds = win * loss / ((1 - win) * (1 - loss)) if won + lost < pairs else 1

    def joined(one: float, other: float) -> float:
        return sqrt(one**2 + other**2 + 2 * sqrt(odds) * one * other)

    low = win - loss - joined(win - wins[0], losses[1] - loss)
    high = win - loss + joined(wins[1] - win, loss - losses[0])
    return round(max(-1, low), 4), round(min(1, high), 4)
