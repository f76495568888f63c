"""Where cases come from: vectors, fixed triggers, Hypothesis and generated conversations."""
