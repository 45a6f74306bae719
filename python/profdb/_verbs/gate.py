"""What `Database.gate` and `Database.tune` take."""

import os
import subprocess
from collections.abc import Callable, Sequence
from pathlib import Path

from .base import AnyPath

Command = Sequence[AnyPath] | Callable[[Path], object]


def profile_with(command: Command) -> Callable[[str], str]:
    """A function that profiles the build once, and returns how that failed, or nothing."""
    if isinstance(command, str | bytes) or not command:
        raise TypeError('command must be a function, or a list such as ["ncu", "-o", "{}", "./benchmark"]')

    def profile(output: str) -> str:
        if callable(command):
            command(Path(output))
            return ""
        words = [os.fsdecode(word).replace("{}", output) for word in command]
        name = Path(words[0]).name
        try:
            status = subprocess.run(words, check=False).returncode
        except OSError as error:
            return f"'{name}' could not be started: {error.strerror}"
        if status < 0:
            return f"'{name}' was ended by signal {-status}"
        return f"'{name}' exited with status {status}" if status else ""

    return profile
