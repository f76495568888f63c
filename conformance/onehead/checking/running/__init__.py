"""One run of a check: its counts and limits, and the search by Hypothesis."""
