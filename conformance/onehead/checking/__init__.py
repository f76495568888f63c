"""onehead check: cases -> target -> aligned call -> invariants -> findings."""
