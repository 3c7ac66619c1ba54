"""A lab kit that measures load-aware scheduling against Nova's default."""

__version__ = "0.1.0"
