"""Puts cases to the target: the fixed ones, and those that Hypothesis finds."""
