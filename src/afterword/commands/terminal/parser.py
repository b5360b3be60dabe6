"""Parsing a command's arguments, with our own manner of help and of errors."""

import argparse
from functools import partial
from typing import Any, NoReturn

# Asking for the terminal's width would import `shutil` at every start.
_Formatter = partial(argparse.HelpFormatter, width=80, max_help_position=28)


class Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        super().__init__(allow_abbrev=False, formatter_class=_Formatter, **options)

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"afterword: {message}; see `{self.prog} --help`.\n")


def sentence(summary: str) -> str:
    return f"{summary[0].upper()}{summary[1:]}."
