"""The agent's standard input."""

import os
import select
import sys


class Keyboard:
    """A pipe whose reading end stays open here too, which shows when a line has been taken."""

    def __init__(self) -> None:
        self.reading_end, self._writing_end = os.pipe()
        self.open = True

    def type(self, line: str) -> None:
        # A whole conversation fits the smallest pipe, so this never blocks.
        os.write(self._writing_end, f"{line}\n".encode())

    def all_read(self) -> bool:
        if sys.platform == "win32":
            return True
        return not select.select([self.reading_end], [], [], 0)[0]

    def end_input(self) -> None:
        if self.open:
            self.open = False
            os.close(self._writing_end)

    def close(self) -> None:
        self.end_input()
        os.close(self.reading_end)
