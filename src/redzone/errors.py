"""The one kind of failure that reaches users as a message."""


class RedzoneError(Exception):
    """Something that the user can put right. The message says what, and how."""
