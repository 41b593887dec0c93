"""What `grade` does when the provider misbehaves."""

import json
import threading
import time
from collections import Counter
from email.utils import formatdate
from pathlib import Path

import pytest
from samples import numbered
from scripted import Response, completion, refusal

pytestmark = pytest.mark.usefixtures("quick_retries")


@pytest.fixture
def grade(grade_by_each_route):
    return grade_by_each_route


@pytest.mark.parametrize("retry_after", [lambda: "1", lambda: formatdate(time.time() + 2, usegmt=True)])
def test_no_retry_comes_before_retry_after(grade, server, retry_after):
    server.script = lambda call: (
        refusal(429, Retry_After=retry_after()) if len(server.calls) == 1 else call.marks()
    )
    assert grade(["a", "b"], "--concurrency", 1).system["scored"] == 2
    assert server.calls[1].at - server.calls[0].at >= 0.99


def test_throttling_uses_up_no_attempt(grade, server):
    server.script = lambda call: refusal(429, Retry_After="0.01") if len(server.calls) <= 9 else call.marks()
    ran = grade(["a"])
    assert (ran.code, ran.system["scored"], ran.json["spend"]["calls"]) == (0, 1, 10)


def test_concurrency_settles_under_a_providers_limit(grade, server):
    room = threading.Semaphore(3)

    def script(call):
        if not room.acquire(blocking=False):
            return refusal(429, Retry_After="0.01")
        time.sleep(0.02)
        room.release()
        return call.marks()

    server.script = script
    assert grade(numbered(100)).system["scored"] == 100
    assert len(server.calls) < 130


def test_only_a_long_spell_of_throttling_stops_the_run(grade, server, monkeypatch):
    monkeypatch.setattr("judgekit.judge.runner.PATIENCE_SECONDS", 0.3)
    server.script = lambda call: refusal(429, Retry_After="0.05")
    ran = grade(["a", "b"])
    assert (ran.code, ran.system["scored"], ran.system["unscored"]) == (3, 0, 0)
    assert "throttled" in ran.err


def test_500_every_time_takes_four_requests_and_is_not_cached(grade, server, cli):
    server.script = lambda call: refusal(500) if call.answer == "bad" else call.marks()
    ran = grade(["bad", "good"])
    assert Counter(call.answer for call in server.calls) == {"bad": 4, "good": 1}
    assert (ran.code, ran.system["unscored"], ran.system["mean"]) == (3, 1, 10)
    assert cli("costs", "--format", "json").json["total"]["failed_calls"] == 4
    server.script = lambda call: call.marks()
    assert grade(["bad", "good"]).system["scored"] == 2
    assert len(server.calls) == 6


def test_http_attempts_are_counted_apart_from_contract_attempts(grade, server):
    server.script = lambda call: (
        refusal(503) if len(server.calls) % 4 else "prose" if len(server.calls) < 12 else call.marks()
    )
    assert grade(["a"]).system["scored"] == 1


def test_an_outage_stops_the_run_early(grade, server):
    server.script = lambda call: refusal(500)
    ran = grade(numbered(200))
    assert (ran.code, ran.system["scored"]) == (3, 0)
    assert len(server.calls) < 60
    assert "failing every call" in ran.err


def test_answers_that_break_the_server_do_not_block_the_rest(grade, server):
    server.script = lambda call: refusal(500) if call.answer in numbered(3) else call.marks()
    assert grade(numbered(6), "--concurrency", 1).system["scored"] == 0
    assert grade(numbered(6), "--concurrency", 1).system["scored"] == 3


@pytest.mark.parametrize(
    ("response", "advice"),
    [
        (refusal(401, "Incorrect API key"), "_API_KEY"),
        (refusal(404, "The model does not exist", "model_not_found"), "model's name"),
        (refusal(400, "Invalid model name passed in model=x"), "model's name"),
        (refusal(429, "You exceeded your current quota", "insufficient_quota"), "quota is spent"),
    ],
)
def test_a_refusal_stops_the_run_at_once_and_it_resumes(grade, server, response, advice):
    server.script = lambda call: response
    ran = grade(numbered(50))
    assert (ran.code, ran.system["scored"], ran.system["unscored"]) == (3, 0, 0)
    assert len(server.calls) <= 8
    assert advice in ran.err.splitlines()[-1]
    server.script = lambda call: call.marks()
    assert grade(numbered(50)).system["scored"] == 50


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("temperature", "Unsupported value: 'temperature' does not support 0"),
        ("response_format", "'response_format' of type 'json_schema' is not supported"),
        ("max_tokens", "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."),
    ],
)
def test_a_refused_parameter_is_left_out_and_recorded(grade, server, cli, name, message):
    server.script = lambda call: refusal(400, message) if name in call.body else call.marks()
    assert grade(numbered(5), "--concurrency", 1).system["scored"] == 5
    assert len(server.calls) == 6
    assert server.calls[-1].body.keys() & {"max_tokens", "max_completion_tokens"}
    recorded = cli("export").rows[0]["attempts"][0]["parameters"]
    assert recorded.keys() == server.calls[-1].body.keys() - {"model", "messages"}


def test_an_answer_too_long_is_unscored_and_never_cut(grade, server, cli):
    long = "word " * 20_000
    too_long = refusal(400, "This model's maximum context length is 8192 tokens", "context_length_exceeded")
    server.script = lambda call: too_long if len(call.answer) > 100 else call.marks()
    assert grade([long, "short"]).system["scored"] == 1
    assert sorted(call.answer for call in server.calls) == ["short", long]
    assert cli("export").rows[0]["cause"] == "too_long"


def test_a_server_that_cuts_the_prompt_in_silence_gives_no_score(grade, server, cli):
    usage = {"prompt_tokens": 4096, "completion_tokens": 9, "total_tokens": 4105}
    server.script = lambda call: completion(json.dumps(call.marks()), usage=usage)
    assert grade(["word " * 20_000]).system["scored"] == 0
    assert cli("export").rows[0]["cause"] == "too_long"


def test_a_deadline_ends_a_call_that_never_returns(grade, server, cli):
    grade(["warm up"])
    server.script = lambda call: server.hang()
    ran = grade(["a"], "--timeout", 0.2)
    assert (ran.code, ran.system["unscored"], ran.json["spend"]["calls"]) == (3, 1, 4)
    assert "--timeout" in cli("export").rows[0]["detail"]


@pytest.mark.parametrize(
    "body", [b"<html>Gateway</html>", {"error": {"message": "upstream", "code": 502}}, b"[]"]
)
def test_a_200_that_is_no_completion_is_no_score(grade, server, body):
    server.script = lambda call: Response(body)
    ran = grade(["a"])
    assert (ran.code, ran.system["scored"]) == (3, 0)


def test_a_budget_needs_a_price(grade, server):
    ran = grade(["a"], "--budget", 1)
    assert (ran.code, server.calls) == (2, [])
    assert "--price" in ran.err


def test_an_unknown_cost_is_null(grade):
    assert grade(["a"]).json["spend"]["usd"] is None


def test_the_budget_holds_when_every_call_costs_the_most_that_it_could(grade, server):
    def script(call):
        time.sleep(0.01)
        read = sum(len(message["content"].encode()) for message in call.messages)
        usage = {"prompt_tokens": read, "completion_tokens": call.body["max_tokens"]}
        return completion(json.dumps(call.marks()), usage=usage)

    server.script = script
    options = ("--price", "1,10", "--concurrency", 8)
    ran = grade(numbered(100), "--budget", 0.18, *options)
    assert (ran.code, ran.system["scored"]) == (3, 10)
    assert ran.json["spend"]["usd"] <= 0.18
    assert grade(numbered(100), *options).system["scored"] == 100
    assert len(server.calls) == 100


def test_a_key_that_the_server_echoes_is_kept_nowhere(grade, server, monkeypatch):
    monkeypatch.setenv("JUDGEKIT_API_KEY", "sk-judge-secret")
    server.script = lambda call: refusal(401, f"Incorrect API key: {call.headers['authorization']}")
    ran = grade(["a"])
    key = server.calls[0].headers["authorization"].removeprefix("Bearer ")
    assert key.startswith("sk-") and key not in ran.out + ran.err
    assert not any(key.encode() in path.read_bytes() for path in Path().glob("judgekit.db*"))


@pytest.mark.parametrize("status", [400, 403])
def test_one_answer_refused_for_its_content_stops_no_other(grade, server, status):
    server.script = lambda call: (
        refusal(status, "Flagged by moderation") if call.answer == "bad" else call.marks()
    )
    system = grade(["bad", "good"], "--concurrency", 1).system
    assert (system["scored"], system["unscored"], len(server.calls)) == (1, 1, 2)


def test_a_model_with_no_system_role_gets_the_instructions_from_the_user(grade, server, cli):
    def script(call):
        roles = [message["role"] for message in call.messages]
        return call.marks() if roles == ["user"] else refusal(400, "System role not supported")

    server.script = script
    assert grade(numbered(12)).system["scored"] == 12
    assert cli("export").rows[0]["attempts"][0]["parameters"]["system_role"] is False
