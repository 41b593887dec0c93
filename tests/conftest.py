import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import settings
from samples import RUBRIC, write_answers, write_rubric
from scripted import Server
from typer.testing import CliRunner

from judgekit.cli.app import app

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

_DATA = Path(os.environ["JUDGEKIT_DATA"]).resolve() if os.environ.get("JUDGEKIT_DATA") else None


@dataclass
class Ran:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out, parse_constant=pytest.fail)

    @property
    def rows(self):
        return [json.loads(line) for line in self.out.split("\n") if line]

    @property
    def system(self):
        (only,) = self.json["systems"]
        return only


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "80")
    monkeypatch.delenv("JUDGEKIT_API_KEY", raising=False)


@pytest.fixture
def public_data():
    if _DATA is None:
        pytest.skip("JUDGEKIT_DATA does not name the folder of public data")
    return _DATA


@pytest.fixture
def server():
    running = Server()
    yield running
    running.close()


@pytest.fixture
def cli():
    """Runs the real command in this process."""

    def run(*arguments):
        result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
        return Ran(result.exit_code, result.stdout, result.stderr)

    return run


@pytest.fixture
def spawn():
    """Starts the real command in a process of its own."""
    started = []

    def start(*arguments, **environment):
        command = [sys.executable, "-m", "judgekit", *map(str, arguments)]
        pipes = dict.fromkeys(("stdout", "stderr"), subprocess.PIPE)
        started.append(
            subprocess.Popen(command, stdin=subprocess.DEVNULL, env=os.environ | environment, **pipes)
        )
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.wait()


@pytest.fixture
def grade(cli, server):
    """Writes a rubric and these answers, and grades them on the scripted server."""

    def run(answers, *options, rubric=RUBRIC):
        return cli(
            "grade",
            write_rubric(rubric),
            write_answers(answers),
            *server.options,
            "--format",
            "json",
            *options,
        )

    return run


@pytest.fixture(params=["api-base", "litellm"])
def grade_by_each_route(request, cli, server, monkeypatch):
    """Like `grade`, once through --api-base and once through litellm."""
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    monkeypatch.setenv("OPENAI_API_KEY", "sk-for-the-loopback")
    judge = server.options if request.param == "api-base" else ["--judge", "openai/unlisted"]
    return lambda answers, *more: cli(
        "grade", write_rubric(), write_answers(answers), *judge, "--format", "json", *more
    )


@pytest.fixture
def quick_retries(monkeypatch):
    monkeypatch.setattr("judgekit.judge.runner.BACKOFF_SECONDS", (0.02, 0.02, 0.02))
    monkeypatch.setattr("judgekit.judge.runner.PATIENCE_SECONDS", 10)
