"""The errors that a user is meant to read."""


class SkingateError(Exception):
    """Bad input or a missing tool. The command line prints it and exits with status 2."""


class InputError(SkingateError, ValueError):
    """A file, rule or option that cannot be used."""


class InputWarning(UserWarning):
    """An input that was read, but only in part, or with little hope of finding skin in it."""


class ToolError(SkingateError):
    """An outside program that is missing or has failed."""

    def __init__(self, message: str, log: str = "") -> None:
        super().__init__(message)
        self.log = log
