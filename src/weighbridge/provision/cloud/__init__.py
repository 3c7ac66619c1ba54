"""What calls the APIs of the cloud that OS_CLOUD names."""
