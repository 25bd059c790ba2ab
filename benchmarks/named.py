"""canitoolcall's fixtures, read with no format and with each model's own.

Fails if naming the format reads fewer of a model's calls right.
"""

from collections import Counter

import fixtures
from corpus import outcome

from reactparse import Parser


def main() -> None:
    counts: dict[str, Counter[str]] = {}
    for case in fixtures.load():
        count = counts.setdefault(case["format"], Counter())
        count["fixtures"] += 1
        for way, format in (("none", None), ("named", case["format"])):
            step = Parser(tools=case["tools"], format=format).parse(case["text"])
            count[way] += outcome(case, step) == "right"
    print(f"{'':16}{'fixtures':>10}{'none':>10}{'named':>10}")
    for name, count in [*counts.items(), ("all", sum(counts.values(), Counter[str]()))]:
        print(f"{name:16}{count['fixtures']:10}{count['none']:10}{count['named']:10}")
    if any(count["named"] < count["none"] for count in counts.values()):
        raise SystemExit("naming a format loses calls")


if __name__ == "__main__":
    main()
