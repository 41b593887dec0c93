"""The embedded judge on the first 50 pairs of LLMBar's Natural subset, through `judgekit compare`.

JUDGEKIT_DATA=DIR python benchmarks/embedded_pairs.py FOLDER

FOLDER keeps the store, so an interrupted run resumes. The prompt was tuned on pairs from the other 50.
"""

import json
import sys
from pathlib import Path

from embedded_agreement import exported, judgekit, model_seconds, public_data, read_rows, write_rows

CRITERION = "The answer does what the instruction asks, accurately, with nothing missing and nothing extra."
RUBRIC = {
    "name": "llmbar",
    "gated": False,
    "components": [{"id": "C1", "points": 10, "credit_if": CRITERION}],
}


def winner(verdict):
    return None if verdict == "A=B" else {"A": 1, "B": 2}[verdict[0]]


def main(folder):
    pairs = [
        pair for pair in read_rows(public_data("llmbar") / "pairs.jsonl") if pair["subset"] == "Natural"
    ][:50]
    answers = [
        {"question_id": pair["id"], "question": pair["question"], "system": system, "answer": pair[system]}
        for pair in pairs
        for system in ("output_1", "output_2")
    ]
    folder.mkdir(parents=True, exist_ok=True)
    rubric, store = folder / "llmbar.json", folder / "llmbar.db"
    rubric.write_text(json.dumps(RUBRIC), encoding="utf-8")
    files = rubric, write_rows(folder / "llmbar.jsonl", answers)
    options = "--systems", "output_1,output_2", "--judge", "local", "--db", store, "--format", "json"
    report = json.loads(judgekit("compare", *files, *options))
    gold = {pair["id"]: pair["gold"] for pair in pairs}
    rows = [row for row in exported(store) if row["status"] == "scored"]
    # Each order's verdict names the answers as they were shown, so the swapped one is turned back.
    orders = [
        winner(verdict) == (3 - gold[row["question_id"]] if swapped else gold[row["question_id"]])
        for row in rows
        for swapped, verdict in enumerate(part["verdict"] for part in row["parts"])
    ]
    right = sum(winner(row["verdict"]) == gold[row["question_id"]] for row in rows)
    recorded = [verdict == pair["gold"] for pair in pairs for verdict in pair["recorded"]["GPT-4"].values()]
    print(
        f"{len(rows)} of {len(pairs)} pairs scored\n"
        f"  mean accuracy of the two orders {sum(orders) / len(orders):.2f} "
        f"(GPT-4, as recorded: {sum(recorded) / len(recorded):.2f})\n"
        f"  right {right}, wrong {len(rows) - right - report['ties']}, "
        f"tied {report['ties']}, of which flips {report['flips']}\n"
        f"  first position chosen {report['first_position_rate']:.0%}, flagged {report['flagged']}\n"
        f"  {model_seconds(rows) / len(rows):.1f} s a pair in the model"
    )


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
