"""Clocks that can be moved, for `check`'s targets and `probe`'s agents.

They are loaded by path into other people's interpreters, so they use the standard library alone,
and the Python one keeps to the syntax of 3.8.
"""

from pathlib import Path

FOLDER = Path(__file__).parent
