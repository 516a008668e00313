"""The `actprec` command, and `python -m actprec`: this process becomes the program."""

import os
import signal
import sys
from typing import NoReturn

from . import _program


def main() -> NoReturn:
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, and the program would inherit that
    os.execve(_program.path(), ["actprec", *sys.argv[1:]], _program.environment())


if __name__ == "__main__":
    main()
