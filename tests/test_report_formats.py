import json
import re
import subprocess
import sys
from html import unescape
from html.parser import HTMLParser
from pathlib import Path

import pytest
from markdown_it import MarkdownIt
from report_samples import rows, rubric_with, run, words

HOSTILE = [
    "<script>alert(1)</script>",
    '"><img src=x onerror=alert(1)>',
    "[bold]x[/INST]",
    "a|b *c* _d_ `e` ~~f~~ \\",
    "![i](x.png) &amp; {{x}} {0}",
    "# 1. =1+1 Größe 鉱床",
    "1. first",
]


class Page(HTMLParser):
    def __init__(self, markup):
        super().__init__()
        self.tags, self.text = set(), ""
        self.feed(markup)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)

    def handle_data(self, data):
        self.text += data


def grade_with_text(cli, server, text):
    """The text is a system, a question's id, a section, an answer and a run's name."""
    rubric = rubric_with(1, id=lambda _: text, section=lambda _: text)
    answers = rows(text, "three", question_id=text, answer=f"three {text}") + rows(
        "b", "zero", question_id=text
    )
    assert run(cli, server, "grade", answers, "--run", text, rubric=rubric).code == 0


@pytest.mark.parametrize("text", HOSTILE)
def test_users_text_stays_text(cli, server, text, monkeypatch):
    monkeypatch.setenv("COLUMNS", "300")
    grade_with_text(cli, server, text)
    assert cli("report", "--format", "json").json["systems"][0]["system"] == text
    assert cli("report", "--full").out.count(text) >= 6
    page = Page(cli("report", "--format", "html", "--with-answers").out)
    markdown = cli("report", "--format", "md", "--with-answers").out
    rendered = Page(MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(markdown))
    for each in (page, rendered):
        assert each.text.count(text) >= 8
        assert not each.tags & {"script", "img", "em", "code", "s", "ol", "pre"}


def test_markdown_mentions_and_links_nobody(cli, server):
    grade_with_text(cli, server, "@team #12 http://example.invalid www.example.invalid :smile:")
    markdown = cli("report", "--format", "md").out
    assert not re.search(r"@team|#12|://|www\.|:smile:", markdown)


@pytest.mark.parametrize("form", ["table", "md", "html"])
def test_escape_codes_and_line_breaks_are_inert(cli, server, form):
    grade_with_text(cli, server, "red\x1b[31m\u202e\n\n# two")
    cli("report", "--format", form, "--full", "--with-answers", "--output", "out")
    written = Path("out").read_text(encoding="utf-8")
    assert not {"\x1b", "\u202e"} & set(unescape(written))
    assert "x1b" in written
    assert form != "md" or "\n# two" not in written


@pytest.mark.parametrize("command", ["grade", "compare"])
@pytest.mark.parametrize("form", ["table", "json", "md", "html"])
def test_answers_reasons_and_rubric_text_appear_only_when_asked_for(cli, server, command, form):
    answers = rows("a", "ten junk", answer="ten SECRET", prompt="PROMPT") + rows(
        "b", "zero junk", prompt="OTHER"
    )
    run(cli, server, command, answers)
    private = ["SECRET", "About C2." if command == "grade" else "They differ."]
    private += ["Why did pot 1 crack?"] if form != "json" else []
    without, shown = (
        words(cli("report", "--format", form, "--full", *more)) for more in ([], ["--with-answers"])
    )
    assert all(text in shown for text in private)
    assert not any(text in without for text in [*private, "PROMPT", "trapped water", "Looks fine", "lovely"])


@pytest.mark.parametrize(
    ("name", "start"),
    [("r.html", "<!doctype"), ("r.MD", "## kilns-1"), ("r.json", "{"), ("r.txt", "kilns-1")],
)
def test_the_format_follows_the_outputs_suffix_unless_it_is_given(cli, server, name, start):
    run(cli, server, "grade", rows("s", "ten"))
    assert cli("grade", "rubric.yaml", "answers.jsonl", *server.options, "--output", name).out == ""
    assert Path(name).read_text(encoding="utf-8").startswith(start)
    cli("report", "--output", name, "--format", "json")
    assert json.loads(Path(name).read_text(encoding="utf-8"))["run"] == "kilns-1"


def test_the_first_report_is_short_and_has_no_empty_column(cli, server):
    run(cli, server, "grade", rows("with-notes", "ten ten seven") + rows("from-memory", "zero three zero"))
    lines = cli("report").out.splitlines()
    assert len(lines) <= 16
    assert lines[3].split() == ["system", "mean", "95%", "interval", "gate", "scored"]


def test_a_wide_table_loses_no_figure_at_80_columns(cli, server):
    names = [f"laboratory/{'long-' * 4}name-{number:02}" for number in range(25)]
    used = {"cost_usd": 12.34, "tokens": 1234567, "seconds": 321, "tool_calls": 17, "violations": 1}
    run(
        cli,
        server,
        "grade",
        [row for name in names for row in rows(name, "ten -", **used)],
        rubric=rubric_with(2),
    )
    shown = cli("report").out
    assert max(map(len, shown.splitlines())) <= 80
    assert "…" not in shown
    for figure in ("5.0 to 10.0", "1,234,567", "1 of 1"):
        assert [line.split()[0] for line in shown.splitlines() if figure in line] == names


def test_a_console_without_unicode_and_a_closed_pipe_cause_no_crash(cli, server, spawn):
    grade_with_text(cli, server, "Größe 鉱床")
    ascii_only = [
        spawn("report", "--format", form, "--full", PYTHONIOENCODING="ascii") for form in ("table", "html")
    ]
    unread = spawn("report", "--format", "md")
    unread.stdout.close()
    (table, _), (page, _) = (process.communicate(timeout=60) for process in ascii_only)
    assert [process.returncode for process in ascii_only] == [0, 0]
    assert b"Gr\\xf6" in table
    assert "Größe 鉱床" in unescape(page.decode())
    assert b"Error" not in unread.stderr.read()


def test_the_table_loads_nothing_that_only_a_page_needs(cli, server):
    run(cli, server, "grade", rows("s", "ten"))
    command = [sys.executable, "-X", "importtime", "-m", "judgekit", "report"]
    loaded = {
        line.split()[-1]
        for line in subprocess.run(command, capture_output=True, text=True).stderr.splitlines()
    }
    assert "judgekit.report.as_terminal" in loaded
    assert not loaded & {
        "scipy.stats",
        "litellm",
        *(f"judgekit.report.{name}" for name in ("plots", "pictures", "cards")),
    }
