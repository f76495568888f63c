"""From violations to a report: the smallest example of each, its evidence, and the summary."""
