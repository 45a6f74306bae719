"""What profdb raises. Each message names the subject, the cause and what to do next."""


class Error(Exception):
    """The base of them all."""


class InvalidArgumentError(Error, ValueError):
    """Something malformed, such as SQL, a time or an NVTX filter."""


class NotFoundError(Error, LookupError):
    """No such database, run, report or action."""


class OutOfRangeError(Error, IndexError):
    """An index past the end of a sequence."""


class BadInputError(Error, ValueError):
    """A file that cannot be read as what it should be."""


class StorageError(Error):
    """The database or the disk refused."""
