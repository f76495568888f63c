"""The parts of the reports that only `probe` and `audit` have: requests, and what they cost."""
