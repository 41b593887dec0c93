"""Choosing a judge."""

import json
from pathlib import Path

import pytest
from samples import RUBRIC, SECOND_QUESTION, numbered, write_answers, write_rubric
from scripted import Response, refusal

from judgekit.providers.judges import choose_judge


@pytest.fixture
def grade_with(cli):
    return lambda *options: cli("grade", write_rubric(), write_answers(["a"]), "--format", "json", *options)


def test_a_key_in_the_environment_selects_no_judge(monkeypatch):
    for name in ("OPENAI_API_KEY", "ANTHROPIC_API_KEY", "JUDGEKIT_API_KEY"):
        monkeypatch.setenv(name, "sk-something")
    assert choose_judge().is_embedded


def test_a_saved_judge_brings_its_key_price_and_parameters(grade_with, server, monkeypatch):
    monkeypatch.setenv("TEAM_KEY", "team-secret")
    Path("judgekit.toml").write_text(
        f'default_judge = "team"\n[judges.team]\nmodel = "big"\napi_base = "{server.url}"\n'
        'api_key_env = "TEAM_KEY"\nprice = [1, 10]\nparameters = {max_tokens = 500, seed = 7}\n',
        encoding="utf-8-sig",
    )
    assert grade_with().json["spend"]["usd"] == pytest.approx(0.0015)
    (call,) = server.calls
    assert (call.body["model"], call.body["max_tokens"], call.body["seed"]) == ("big", 500, 7)
    assert call.headers["authorization"] == "Bearer team-secret"
    grade_with("--judge", "team", "--api-base", server.url + "/other")
    assert "authorization" not in server.calls[1].headers


def test_a_parameter_that_the_user_set_is_never_dropped(grade_with, server):
    Path("judgekit.toml").write_text(
        f'[judges.warm]\nmodel = "m"\napi_base = "{server.url}"\nparameters = {{temperature = 0.5}}\n'
    )
    server.script = lambda call: refusal(400, "temperature is not supported")
    ran = grade_with("--judge", "warm")
    assert (ran.code, len(server.calls), "refuses temperature" in ran.err) == (3, 1, True)


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        (
            '[judges.a]\nmodel = "m"\napi_bse = "x"\n',
            "judgekit.toml:3: error: unknown key 'api_bse'. Did you mean",
        ),
        (
            '\n[judges.a]\napi_base = "http://127.0.0.1/v1"\n',
            "judgekit.toml:2: error: the judge 'a' needs a `model`",
        ),
        ('[judges.a]\nmodel = "m"\nprice = [1, -2]\n', "judgekit.toml:3:"),
        ('[judges.a]\nmodel = "m"\nparameters = {api_key = "sk-secret"}\n', "api_key_env"),
        ('[judges.a]\nmodel = "m"\napi_key_env = "sk-secret"\n', "judgekit.toml:3:"),
        ('[judges.a]\nmodel = "m"\nparameters = {version = 2026-01-01}\n', "judgekit.toml:3:"),
        ("default_judge = local\n", "judgekit.toml:1: error: this is not valid TOML"),
    ],
)
def test_bad_settings_name_their_line(grade_with, settings, expected):
    Path("judgekit.toml").write_text(settings)
    ran = grade_with()
    assert (ran.code, expected in ran.err, "sk-secret" in ran.err) == (2, True, False)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        (["--api-base", "http://127.0.0.1/v1"], "needs --judge"),
        (["--judge", "m", "--api-base", "127.0.0.1:8080"], "must be a URL"),
        (["--judge", "m", "--api-base", "http://me:secret@127.0.0.1/v1"], "JUDGEKIT_API_KEY"),
        (["--judge", "no-such-judge"], "neither a saved judge"),
        (["--price", "cheap"], "--price"),
        (["--price", "nan,1"], "price"),
        (["--concurrency", "0"], "--concurrency"),
        (["--budget", "nan"], "--budget"),
    ],
)
def test_bad_options_are_refused(grade_with, options, expected):
    ran = grade_with(*options)
    assert (ran.code, expected in ran.err, "secret" in ran.err) == (2, True, False)


def test_a_litellm_endpoint_is_part_of_the_judge(grade_with, server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-loopback")
    for suffix in ("", "", "/other"):
        monkeypatch.setenv("OPENAI_BASE_URL", server.url + suffix)
        assert grade_with("--judge", "openai/unlisted").code == 0
    assert len(server.calls) == 2


def test_a_missing_key_stops_the_run_before_any_call(grade_with, server, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    ran = grade_with("--judge", "openai/unlisted")
    assert (ran.code, server.calls, ran.system["unscored"], "OPENAI_API_KEY" in ran.err) == (3, [], 0, True)


def test_a_long_prefix_is_cached_only_when_it_will_be_reused(cli, server, monkeypatch):
    from judgekit.providers.named import litellm

    model = next(
        name
        for name, facts in litellm.model_cost.items()
        if facts.get("litellm_provider") == "anthropic" and facts.get("supports_prompt_caching")
    )
    usage = {
        "input_tokens": 10,
        "output_tokens": 5,
        "cache_read_input_tokens": 900,
        "cache_creation_input_tokens": 90,
    }

    def script(call):
        call.body["messages"].insert(0, {"content": call.body["system"]})
        content = [{"type": "text", "text": json.dumps(call.marks())}]
        return Response(
            {"id": "m", "model": model, "content": content, "stop_reason": "end_turn", "usage": usage}
        )

    server.script = script
    monkeypatch.setenv("ANTHROPIC_API_BASE", server.url.removesuffix("/v1"))
    monkeypatch.setenv("ANTHROPIC_API_KEY", "sk-loopback")
    reference = f"    reference: {'Clay holds water. ' * 300}\n"
    rubric = write_rubric(RUBRIC + reference + SECOND_QUESTION + reference)
    answers = write_answers([*numbered(3), {"question_id": "Q2", "answer": "alone"}])
    assert (
        cli("grade", rubric, answers, "--judge", f"anthropic/{model}", "--format", "json").system["scored"]
        == 4
    )
    marked = [
        ("glaze" in call.instructions, "cache_control" in call.body["system"][0]) for call in server.calls
    ]
    assert sorted(marked) == [(False, True)] * 3 + [(True, False)]
    total = cli("costs", "--format", "json").json["total"]
    assert (total["input_tokens"], total["cache_read_tokens"], total["cache_write_tokens"]) == (
        4000,
        3600,
        360,
    )


def test_ollama_is_given_a_window_that_covers_the_prompt(cli, server, monkeypatch):
    def script(call):
        if not call.path.endswith("/api/chat"):
            return Response({})
        message = {"role": "assistant", "content": json.dumps(call.marks())}
        return Response(
            {"model": "m", "message": message, "done": True, "prompt_eval_count": 9000, "eval_count": 9}
        )

    server.script = script
    monkeypatch.setenv("OLLAMA_API_BASE", server.url.removesuffix("/v1"))
    ran = cli(
        "grade",
        write_rubric(),
        write_answers(["word " * 8000]),
        "--judge",
        "ollama_chat/m",
        "--format",
        "json",
    )
    assert ran.system["scored"] == 1
    assert (
        next(call for call in server.calls if call.path.endswith("/api/chat")).body["options"]["num_ctx"]
        > 40_000
    )
