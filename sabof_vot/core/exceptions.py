"""Exceptions as text, for error messages and failure reports."""


def describe_exception(error: BaseException) -> str:
    """Return the type and message of `error` in one line."""
    return " ".join(f"{type(error).__name__}: {error}".split())
