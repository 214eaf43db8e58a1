"""Plugins against other ways to learn a task, and against their own variants."""
