"""Probes a whole agent: conversation -> driver -> agent -> fake provider -> wire rules."""
