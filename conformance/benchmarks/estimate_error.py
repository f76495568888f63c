"""How far audit's estimate is from what providers counted, in logs that have both.

python conformance/benchmarks/estimate_error.py FOLDER...
"""

import statistics
import sys

from onehead.wire.auditing.audit import examine_paths
from onehead.wire.auditing.cost import estimate


def report(what, pairs):
    """Each pair is an estimate and a count."""
    if len(pairs) < 2:
        print(f"{what}: too few requests")
        return
    errors = [abs(guess - count) / count for guess, count in pairs]
    guessed, counted = map(sum, zip(*pairs, strict=True))
    print(
        f"{what}, {len(pairs)} requests: median error {statistics.median(errors):.0%}, nine in ten "
        f"within {statistics.quantiles(errors, n=10)[-1]:.0%}, the sum {guessed / counted - 1:+.0%}"
    )


def main(paths):
    strips = examine_paths(paths).strips
    bars = [bar for strip in strips for bar in strip.bars if bar.input_tokens]
    inputs = [(sum(estimate(bar.characters)), bar.input_tokens) for bar in bars]
    report("input tokens", inputs)
    report("input tokens, from 1,024 up", [pair for pair in inputs if pair[1] >= 1024])
    followers = [bar for bar in bars if bar.parent and bar.cached_tokens is not None]
    hits = [(estimate(b.characters).reused, b.cached_tokens) for b in followers if b.cached_tokens]
    report("reused against cached tokens, where the cache was hit", hits)
    long = [bar for bar in followers if estimate(bar.characters).reused >= 1024]
    missed = sum(not bar.cached_tokens for bar in long)
    print(f"of {len(long)} requests with 1,024 tokens or more to reuse, {missed} had none cached")


if __name__ == "__main__":
    main(sys.argv[1:])
