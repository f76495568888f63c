"""The rules, as pure functions of one request or of a request and its parent."""
