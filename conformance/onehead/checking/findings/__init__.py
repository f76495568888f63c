"""From many violations to a few findings, each with its smallest example."""
