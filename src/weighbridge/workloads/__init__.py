"""What runs in and against a guest, and how its output is read."""
