"""The parts of a Monitor and of its source: the client, the clock, the history and the snapshot."""
