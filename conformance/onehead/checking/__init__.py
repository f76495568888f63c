"""`onehead check`: cases -> reading -> properties -> findings. Start at properties.py."""
