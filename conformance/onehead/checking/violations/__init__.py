"""Broken rules: their words, their groups, and those that a baseline accepts."""
