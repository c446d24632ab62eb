"""What a check found, as plain data and as text."""
