"""The speed benchmark: `python -m analysis.speed`."""
