"""Where a model's time went while drafting a rubric, dropped drafts included. Loading the model is left out.

python benchmarks/author_ledger.py RUBRIC STORE
"""

import sys
from collections import Counter

from judgekit.rubric.load import load_rubric
from judgekit.store.database import Store


def main(rubric, db):
    drafts = [question.drafted for question in load_rubric(rubric).questions if question.drafted]
    with Store(db) as store:
        steps = store.execute(
            "SELECT purpose, count(*), sum(attempt > 1), total(seconds) FROM calls "
            "WHERE purpose LIKE 'author%' GROUP BY purpose ORDER BY min(id)"
        ).fetchall()
    for purpose, calls, reasks, seconds in steps:
        print(f"{purpose:20} {calls:4} calls {reasks:3} re-asks {seconds / len(drafts):5.0f} s a question")
    print(f"{len(drafts)} questions, {sum(step[-1] for step in steps) / len(drafts):.0f} s each")
    print(
        "Marked:",
        dict(Counter(test.name for each in drafts for test in each.tests if test.result == "marked")),
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
