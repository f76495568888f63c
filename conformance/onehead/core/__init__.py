"""What all three commands share."""
