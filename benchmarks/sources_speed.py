"""How long reading documents and checking quotes take, each in a fresh process.

JUDGEKIT_DATA=... python benchmarks/sources_speed.py
"""

import json
import os
import random
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pypdfium2

from judgekit.sources.documents import read_document

READ = "import sys; from judgekit.sources.documents import read_documents; assert read_documents(sys.argv[1:])[0]"
REPEATS = 3


def timed(label: str, *arguments: object, code: int = 0) -> None:
    walls, before = [], resource.getrusage(resource.RUSAGE_CHILDREN)
    for _ in range(REPEATS):
        start = time.perf_counter()
        ran = subprocess.run([sys.executable, *map(str, arguments)], capture_output=True)
        walls.append(time.perf_counter() - start)
        assert ran.returncode == code, ran
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    cpu = (after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime) / REPEATS
    print(f"{label:<44}{statistics.median(walls):6.2f} s wall{cpu:7.2f} s CPU", flush=True)


def rubric_quoting(pdf: Path, folder: Path, *, changed: bool) -> Path:
    passages = random.Random(1).sample([each for each in read_document(pdf).passages if each.words > 40], 50)
    questions = []
    for number, passage in enumerate(passages):
        words = passage.text.split()[10:35]
        quote = " ".join(words[:12] + ["never"] * changed + words[12:])
        questions.append(
            {
                "id": f"Q{number}",
                "question": f"Question {number}?",
                "components": [{"id": "C1", "points": 10, "gate": True, "credit_if": "Names the cause."}],
                "evidence": [{"source": str(pdf), "locator": passage.locator, "quote": quote}],
            }
        )
    path = folder / "rubric.json"
    path.write_text(json.dumps({"name": "speed", "questions": questions}), encoding="utf-8")
    return path


def main() -> None:
    if not os.environ.get("JUDGEKIT_DATA"):
        raise SystemExit("Skipped: JUDGEKIT_DATA does not name the folder of public data.")
    sources = Path(os.environ["JUDGEKIT_DATA"], "sources").resolve()
    pdf, sheet = sources / "epanet_users_manual.pdf", sources / "yudnamutana_deposits.csv"
    for path in (pdf, sources / "techfar_handbook.docx", sheet):
        timed(f"read {path.name}", "-c", READ, path)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        timed("check 50 true quotes", "-m", "judgekit", "check", rubric_quoting(pdf, folder, changed=False))
        wrong = rubric_quoting(pdf, folder, changed=True)
        timed("check 50 changed quotes", "-m", "judgekit", "check", wrong, code=1)
        longer = pypdfium2.PdfDocument.new()
        for _ in range(10):
            longer.import_pages(pypdfium2.PdfDocument(pdf))
        longer.save(folder / "longer.pdf")
        timed("read the PDF ten times over", "-c", READ, folder / "longer.pdf")
        header, rows = sheet.read_text(encoding="utf-8").split("\n", 1)
        (folder / "longer.csv").write_text(f"{header}\n{rows * 300}", encoding="utf-8")
        timed("read the CSV 300 times over", "-c", READ, folder / "longer.csv")


if __name__ == "__main__":
    main()
