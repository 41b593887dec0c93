"""How often a true quote is found, and a changed one accepted.

    JUDGEKIT_DATA=... python benchmarks/sources_quotes.py [--seed N] [--quotes 200] [--show]

Quotes are cut at random from what other programs extract: pdftotext for the PDF, LibreOffice for the DOCX,
and Python's csv module for the CSV's cells. They are taken in three ways:

- sentences: whole sentences of 8 words or more, as people quote.
- runs: any 8 to 40 words in a row, through tables, formulae, contents and page breaks, from `pdftotext -raw`.
- shuffled runs: the same from plain pdftotext, which reads tables column by column. Many of these runs
  are not on the page in that order, so they should not all be found.
"""

import argparse
import csv
import os
import random
import re
import subprocess
import tempfile
from collections import Counter
from functools import cache
from pathlib import Path

from judgekit.sources.documents import read_document
from judgekit.sources.quotes import Found, find_quote, occurrences

SHARES = {"epanet_users_manual.pdf": 0.5, "techfar_handbook.docx": 0.35, "yudnamutana_deposits.csv": 0.15}


@cache
def extracted(path: Path, *options: str) -> list[str]:
    """The stretches of text from which quotes are cut."""
    if path.suffix == ".pdf":
        return [subprocess.check_output(["pdftotext", *options, path, "-"], text=True)]
    if path.suffix == ".csv":
        with path.open(encoding="utf-8", newline="") as file:
            return [cell for row in csv.reader(file) for cell in row if len(cell.split()) >= 8]
    with tempfile.TemporaryDirectory() as folder:
        profile = f"-env:UserInstallation={Path(folder, 'profile').as_uri()}"
        command = ["soffice", profile, "--headless", "--convert-to", "txt:Text (encoded):UTF8", "--outdir"]
        subprocess.run([*command, folder, path], capture_output=True, check=True)
        return [Path(folder, f"{path.stem}.txt").read_text(encoding="utf-8-sig")]


def sentences(texts: list[str], count: int, draw: random.Random) -> list[str]:
    found = [
        sentence
        for text in texts
        for paragraph in re.split(r"\n\s*\n", text)
        for sentence in re.split(r"(?<=[.?!])\s+(?=[A-Z])", paragraph.strip())
        if re.fullmatch(r"[A-Z].*[.?!]", sentence, re.DOTALL)
        and len(re.findall(r"\w+", sentence)) >= 8
        and ". . ." not in sentence
    ]
    return draw.sample(found, min(count, len(found)))


def runs(texts: list[str], count: int, draw: random.Random) -> list[str]:
    # A row of dots in the contents is not forty words.
    stretches = [re.findall(r"\S+(?:\s+\.(?=\s))*\s*", text) for text in texts]
    quotes = []
    for words in draw.choices(stretches, [len(words) for words in stretches], k=count):
        length = min(len(words), draw.randint(8, 40))
        start = draw.randint(0, len(words) - length)
        quotes.append("".join(words[start : start + length]).strip())
    return quotes


def changes(quote: str, vocabulary: list[str], draw: random.Random) -> dict[str, str]:
    def at_one(pattern: str, change) -> str | None:
        if not (places := list(re.finditer(pattern, quote))):
            return None
        place = draw.choice(places)
        return quote[: place.start()] + change(place[0]) + quote[place.end() :]

    changed = {
        "word replaced": at_one(
            r"[A-Za-z]{2,}", lambda old: draw.choice([w for w in vocabulary if w != old.lower()])
        ),
        "word dropped": at_one(r"(?<=\w\s)[A-Za-z]+\s(?=\w)", lambda _: ""),
        "word split": at_one(r"[a-z]{4,}", lambda old: f"{old[:2]} {old[2:]}"),
        "not added": at_one(r"(?<=\s)[a-z]+", lambda old: f"not {old}"),
        "un- added": at_one(r"\b[a-z]{4,}", lambda old: f"un{old}"),
        "digit changed": at_one(r"\d", lambda old: str((int(old) + draw.randint(1, 9)) % 10)),
        "digit added": at_one(r"\d+", lambda old: f"{old}0"),
        "point added": at_one(r"\d\d", ".".join),
        "sign added": at_one(r"(?<=[a-z] )\d", lambda old: f"-{old}"),
    }
    return {kind: text for kind, text in changed.items() if text}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=2027)
    parser.add_argument("--quotes", type=int, default=200)
    parser.add_argument("--show", action="store_true", help="Print each miss beside the nearest text.")
    options = parser.parse_args()
    if not os.environ.get("JUDGEKIT_DATA"):
        raise SystemExit("Skipped: JUDGEKIT_DATA does not name the folder of public data.")
    folder, draw = Path(os.environ["JUDGEKIT_DATA"], "sources"), random.Random(options.seed)
    documents = {name: read_document(folder / name) for name in SHARES}
    for way, take, raw in [
        ("sentences", sentences, False),
        ("runs", runs, True),
        ("shuffled runs", runs, False),
    ]:
        totals: Counter[str] = Counter()
        for name, document in documents.items():
            texts = extracted(folder / name, *["-raw"] * (raw and name.endswith(".pdf")))
            vocabulary = sorted({*re.findall(r"[a-z]{3,}", " ".join(texts))})
            counts: Counter[str] = Counter()
            for quote in take(texts, round(options.quotes * SHARES[name]), draw):
                found = find_quote(document, quote)
                counts.update(quotes=1, found=int(isinstance(found, Found)))
                if options.show and not isinstance(found, Found):
                    print(f"MISSED, {way}: {quote!r}\n  nearest: {found.nearest and found.nearest.text}")
                for kind, changed in changes(quote, vocabulary, draw).items():
                    accepted = next(occurrences(document, changed), None) is not None
                    counts.update(changed=1, accepted=int(accepted))
                    if accepted:
                        print(f"ACCEPTED, {kind}: {changed!r}\n  from: {quote!r}")
            totals.update(counts)
            print(f"  {name}: {counts['found']} of {counts['quotes']}")
        print(
            f"{way}: found {totals['found']} of {totals['quotes']} ({totals['found'] / totals['quotes']:.1%}); "
            f"accepted {totals['accepted']} of {totals['changed']} changed."
        )


if __name__ == "__main__":
    main()
