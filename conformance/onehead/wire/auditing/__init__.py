"""Holds recorded requests to the rules: log -> dialect -> lineage -> rules -> findings."""
