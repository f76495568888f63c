"""`onehead check`: case -> call -> properties -> violation -> finding. Start at properties.py."""
