"""What runs on a controller or a compute."""
