"""What tests call: the pytest items, the fixture and the functions of the Python API."""
