"""What runs inside nova-scheduler: a request read from Nova's objects, its points, and why it got them."""
