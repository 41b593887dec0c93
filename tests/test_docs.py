"""The docs' examples run, their links lead somewhere, and they leave out no command."""

import re
from pathlib import Path

import pytest
from samples import write_rubric
from typer.main import get_command

from judgekit.cli.app import app
from judgekit.providers.judges import read_settings

ROOT = Path(__file__).parents[1]
PAGES = {path: path.read_text("utf-8") for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}


def examples(page, language):
    found = re.findall(rf"```{language}\n(.*?)```", PAGES[ROOT / "docs" / page], re.S)
    assert found
    return found


def test_every_command_is_documented():
    text = "".join(PAGES.values())
    assert [name for name in get_command(app).commands if f"judgekit {name}" not in text] == []


def test_every_option_in_an_example_exists():
    commands = get_command(app).commands
    for text in PAGES.values():
        for name, rest in re.findall(r"^(?:\$ )?(?:uv run )?judgekit ([a-z]+)([^#\n]*)", text, re.M):
            if name in commands:
                known = {option for parameter in commands[name].params for option in parameter.opts}
                assert set(re.findall(r"(?<= )--[a-z-]+", rest)) <= known, rest


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:|#)([^)#]+)", PAGES[page])
    assert [link for link in links if not (page.parent / link).exists()] == []


def test_the_rubrics_pass_check(cli):
    for text in examples("rubrics.md", "yaml"):
        assert "0 errors, 0 warnings" in cli("check", write_rubric(text)).out


def test_the_saved_judge_loads():
    Path("judgekit.toml").write_text(examples("judges.md", "toml")[0])
    assert read_settings().judges["team"].price == (0.15, 0.6)


def test_the_python_examples_run(cli, server):
    cli("init")
    Path("judgekit.toml").write_text(
        f'default_judge = "j"\n[judges.j]\nmodel = "m"\napi_base = "{server.url}"\n'
    )
    names = {}
    exec("\n".join(examples("python.md", "python")), names)
    names["test_it_spots_phage"]()
    assert [outcome.score for outcome in names["outcomes"]] == [10] * 6
