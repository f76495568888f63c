"""The function under test, wherever it runs."""
