"""A filter and weighers that place Nova instances by measured host load."""

__version__ = "0.1.0"
