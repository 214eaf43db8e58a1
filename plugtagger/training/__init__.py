"""Trains plugins."""
