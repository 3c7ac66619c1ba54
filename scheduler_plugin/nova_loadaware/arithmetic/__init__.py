"""Pure functions: loads from samples, the forecast, and the risk of overload. No I/O, clock or Nova."""
