"""Where cases come from: vectors, fixed cases, the target's constants, and Hypothesis."""
