"""Running a page of the manual as its reader would."""

import contextlib
import re
import shlex
import subprocess

import openpyxl

from tests.support.commands import run_cli
from tests.support.serving import in_a_process

_PLANTED = "如何去除衣服上的油渍"


def blocks(page):
    """Gives the language and the text of each example that a reader can run in the demo's folder."""
    return re.findall(r"```(console|python)\n(.*?)```", page.read_text(encoding="utf-8"), flags=re.S)


def sessions(block):
    """Gives each command, and what it is shown to print."""
    return [each.partition("\n")[::2] for each in re.split(r"^\$ ", block, flags=re.M)[1:]]


def run_page(page):
    """Yields each command, with what the page shows and what it prints."""
    names, address = {}, ""
    with contextlib.ExitStack() as servers:
        for language, block in blocks(page):
            if language == "python":
                exec(block, names)
            for command, shown in sessions(block) if language == "console" else ():
                program, *arguments = shlex.split(command)
                if program != "letdgl":
                    printed = _in_a_shell(command.replace("localhost:8000", address))
                elif arguments[0] == "serve":
                    running = servers.enter_context(in_a_process(*arguments[1:]))
                    printed, address = running.greeting, running.url
                else:
                    if arguments[0] == "relabel":
                        decide_in(arguments[2])
                    result = run_cli(*arguments)
                    assert bool(result.code) == ("Error: " in shown), (command, result.stderr)
                    printed = result.stderr + result.stdout
                yield command, shown, printed


def decide_in(sheet):
    """Does what the tutorial asks its reader to do in Excel."""
    workbook = openpyxl.load_workbook(sheet)
    header, *rows = workbook.active.iter_rows()
    (planted,) = (row for row in rows if _PLANTED in [cell.value for cell in row])
    planted[[cell.value for cell in header].index("decision")].value = "change"
    workbook.save(sheet)


def _in_a_shell(command):
    return subprocess.run(command, shell=True, capture_output=True, text=True, check=True).stdout
