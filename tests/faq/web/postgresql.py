"""A PostgreSQL for the message log."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest


class Postgresql:
    """A server of its own, on a socket in a temporary folder."""

    def __init__(self):
        initdb = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
        if not initdb:
            (pytest.fail if os.environ.get("CI") else pytest.skip)("this test needs PostgreSQL's initdb")
        self._programs, self._folder = Path(initdb).resolve().parent, Path(tempfile.mkdtemp())
        self._user = "nobody" if os.geteuid() == 0 else None  # it refuses to run as root
        if self._user:
            shutil.chown(self._folder, self._user)
        self.url = f"postgresql://keeper@/postgres?host={self._folder}"
        self._run(
            "initdb", "--username=keeper", "--auth=trust", "--encoding=UTF8", "--no-locale", "--no-sync"
        )

    def start(self):
        self._run("pg_ctl", "start", "--log=log", f"--options=-k {self._folder} -h ''")

    def stop(self, check=True):
        self._run("pg_ctl", "stop", "--mode=immediate", check=check)

    def close(self):
        self.stop(check=False)
        shutil.rmtree(self._folder)

    def _run(self, program, *arguments, check=True):
        command = [self._programs / program, "--pgdata=data", *arguments]
        subprocess.run(command, cwd=self._folder, user=self._user, check=check, stdout=subprocess.DEVNULL)
