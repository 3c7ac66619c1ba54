"""The rebalancer: what it may move and when, how it reads and asks Nova, and what it writes down."""
