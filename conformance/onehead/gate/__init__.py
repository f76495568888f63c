"""From options to a verdict: configuration, baselines and the decision."""
