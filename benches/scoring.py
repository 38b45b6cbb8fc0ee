"""What the benchmarks of relevance share."""

import math
import statistics
from collections import defaultdict
from collections.abc import Iterable

Score = tuple[str, float]
"""A measure's name, and its value for one query."""


def ndcg(ranked: list[str], gains: dict[str, int]) -> float:
    """Over the first ten, with linear gains, as trec_eval has it."""

    def discounted(found: list[int]) -> float:
        return sum(gain / math.log2(rank + 1) for rank, gain in enumerate(found[:10], 1))

    return discounted([gains.get(name, 0) for name in ranked]) / discounted(sorted(gains.values(), reverse=True))


def means(scores: Iterable[Score]) -> dict[str, float]:
    values = defaultdict(list)
    for measure, value in scores:
        values[measure].append(value)
    return {measure: statistics.fmean(all_values) for measure, all_values in values.items()}


def print_table(sets: Iterable[tuple[str, Iterable[Score]]]) -> None:
    """A row for each set as it is finished, and then the mean of the rows."""

    def print_row(name: str, row: dict[str, float]) -> None:
        print(f"{name:18}", *(f"  {measure} {value:.3f}" for measure, value in row.items()), flush=True)

    rows = []
    for name, scores in sets:
        rows.append(means(scores))
        print_row(name, rows[-1])
    print_row("mean", means(score for row in rows for score in row.items()))
