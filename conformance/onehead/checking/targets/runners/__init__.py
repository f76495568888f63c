"""The adapters that we bring for Python and Node.

They run under the target's own interpreter, so they use its standard library alone, and the
Python ones keep to the syntax of 3.8.
"""
