"""Statistics and pictures, from a results folder alone."""
