"""Reads a result as `front + kept + tail`, and says what happened to the history."""
