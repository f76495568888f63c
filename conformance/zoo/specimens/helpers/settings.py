"""Constants for by_constants.py."""

DISMISS = "/dismiss"
RESTART = "/from-the-top"
