"""`probe` and `audit`, which judge the requests that an agent sends. `check` uses none of it."""
