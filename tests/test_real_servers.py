"""Replies and refusals in the shapes that particular servers give them."""

import json
import threading
import time
from pathlib import Path

import pytest
from samples import numbered, write_answers, write_rubric
from scripted import Response, completion, refusal

pytestmark = pytest.mark.usefixtures("quick_retries")


@pytest.fixture
def grade(grade_by_each_route):
    return grade_by_each_route


def valid(call, finish_reason="stop", **changes):
    return completion(json.dumps(call.marks()), finish_reason, **changes)


def test_reasoning_that_is_counted_only_in_the_total_is_billed(grade, server):
    usage = {"prompt_tokens": 500, "completion_tokens": 100, "total_tokens": 1500}
    server.script = lambda call: valid(call, usage=usage)
    assert grade(["a"], "--price", "0,1000").json["spend"]["usd"] == 1


def test_a_reply_with_no_usage_is_not_called_free(grade, server):
    server.script = lambda call: valid(call, usage=None)
    assert "1 new call, cost unknown" in grade(["a"], "--price", "1,1").err


@pytest.mark.parametrize("cut", ["gateway", "connection"])
def test_a_call_cut_off_on_its_way_back_counts_against_the_budget(grade, server, cli, cut):
    def script(call):
        if cut == "connection":
            raise ConnectionError
        return Response(b"<h1>504 Gateway Time-out</h1>", 504)

    server.script = script
    assert "budget is reached" in grade(["a"], "--price", "0,1000", "--budget", 2).err
    assert len(server.calls) == cli("costs", "--format", "json").json["total"]["unsettled_calls"] == 1


@pytest.mark.parametrize("reason", ["abort", "model_length", "MAX_TOKENS", "insufficient_system_resource"])
def test_a_draft_at_the_end_of_an_unfinished_reply_is_no_score(grade, server, reason):
    server.script = lambda call: completion(f"A first thought: {json.dumps(call.marks())}", reason)
    assert grade(["a"]).system["scored"] == 0


def test_a_key_is_scrubbed_whatever_its_variable_is_called(cli, server, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    monkeypatch.setenv("TEAM_JUDGE", "made-up-credential")
    Path("judgekit.toml").write_text('[judges.team]\nmodel = "openai/unlisted"\napi_key_env = "TEAM_JUDGE"\n')
    server.script = lambda call: refusal(401, "Unknown: made-up-credential")
    ran = cli("grade", write_rubric(), write_answers(["a"]), "--judge", "team")
    assert "Unknown: [key]" in ran.err


def test_an_answer_that_fits_is_not_too_long_for_the_room_kept_for_the_reply(grade, server, cli):
    def vllm(call):
        read, room = 3000 + len(call.answer), call.body["max_tokens"]
        message = (
            f"This model's maximum context length is 4096 tokens. However, you requested {read + room} tokens "
            f"({read} in the messages, {room} in the completion)."
        )
        return Response({"object": "error", "message": message}, 400) if read + room > 4096 else call.marks()

    server.script = vllm
    grade(["fits", "x" * 5000])
    assert [(row["total"], row["cause"]) for row in cli("export").rows] == [(10, None), (None, "too_long")]


def test_calls_that_overflow_a_shared_context_are_sent_fewer_at_a_time(grade, server):
    room = threading.Semaphore(2)

    def llama_cpp(call):
        fits = room.acquire(blocking=False)
        time.sleep(0.05)
        if not fits:
            return refusal(500, "Context size has been exceeded.", "server_error")
        room.release()
        return call.marks()

    server.script = llama_cpp
    assert grade(numbered(12)).system["scored"] == 12


def test_a_server_that_is_loading_its_model_is_waited_for(grade, server):
    loading = refusal(503, "Loading model", "unavailable_error", Retry_After="0.01")
    server.script = lambda call: loading if len(server.calls) < 7 else call.marks()
    assert grade(["a"]).system["scored"] == 1


def test_a_wait_named_only_in_the_message_is_kept(grade, server):
    gemini = refusal(429, "Quota exceeded.\nPlease retry in 0.8s.")
    server.script = lambda call: gemini if len(server.calls) == 1 else call.marks()
    assert grade(["a"]).system["scored"] == 1
    assert server.calls[1].at - server.calls[0].at >= 0.8


def test_a_gateways_error_is_read_from_what_it_wraps(grade, server, cli):
    error = {"message": "Provider returned error", "metadata": {"raw": "prompt is too long: 300000 tokens"}}
    server.script = lambda call: Response({"error": error}, 400)
    grade(["a"])
    assert cli("export").rows[0]["cause"] == "too_long"


@pytest.mark.parametrize(
    ("status", "error"),
    [
        (403, {"message": "Input was flagged", "metadata": {"flagged_input": "a high temperature"}}),
        (400, {"message": "Failed to generate JSON.", "failed_generation": "The temperature is right"}),
    ],
)
def test_an_answers_words_in_a_refusal_change_no_parameter(grade, server, status, error):
    server.script = lambda call: Response({"error": error}, status) if call.answer == "a" else call.marks()
    grade(["a", "b"], "--concurrency", 1)
    assert [call.body.get("temperature") for call in server.calls] == [0, 0]


@pytest.mark.parametrize("words", [3300, 20_000])
def test_a_prompt_that_ollama_cut_is_unscored_until_its_window_grows(grade, server, words):
    usage = {"prompt_tokens": 4096, "completion_tokens": 9}
    server.script = lambda call: valid(call, usage=usage, system_fingerprint="fp_ollama")
    assert grade(["word " * words]).system["scored"] == 0
    server.script = valid
    assert grade(["word " * words]).system["scored"] == 1


def test_a_model_that_thinks_at_length_is_cut_off_only_once(grade, server):
    server.script = lambda call: call.marks() if call.body["max_tokens"] > 3000 else completion("", "length")
    assert grade(numbered(10), "--concurrency", 1).system["scored"] == 10
    assert len(server.calls) == 11
