"""The one exception that callers need to catch."""


class PlugTaggerError(Exception):
    """A mistake that the user can put right. The message says what is wrong and what to do."""
