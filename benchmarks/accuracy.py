"""Score sets of labelled replies: reactparse beside the peers that are installed."""

import argparse
from collections import Counter
from pathlib import Path

import peers
from corpus import decision, judge, load

from reactparse import parse_react


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("sets", nargs="+", type=Path, help=".jsonl files, or folders of them")
    options.add_argument("--show", action="store_true", help="print the cases that we get wrong")
    options.add_argument("--alone", action="store_true", help="leave the peers out")
    args = options.parse_args()
    others = {} if args.alone else peers.installed()
    for path in args.sets:
        cases = load(path)
        found = {"reactparse": [decision(parse_react(c["text"], c.get("tools"))) for c in cases]}
        for name, peer in others.items():
            found[name] = [peer.decide(case["text"]) for case in cases]
        print(
            f"\n{path.name}: {len(cases)} cases\n{'':18}{'right':>15}{'refused':>15}{'misread':>15}"
        )
        for name, decisions in found.items():
            counts = Counter(
                judge(d, case["want"]) for d, case in zip(decisions, cases, strict=True)
            )
            cells = (
                f"{counts[key]:7} {counts[key] / len(cases):7.1%}"
                for key in ("right", "refused", "misread")
            )
            print(f"{name:18}{''.join(cells)}")
        for ours, case in zip(found["reactparse"], cases, strict=True):
            if args.show and (verdict := judge(ours, case["want"])) != "right":
                print(f"\n{case['id']} {verdict}: {case['text']!r:.700}")
                print(f"  want {case['want']!s:.400}\n  got  {ours!s:.400}")
    print("\nThe sets mix formats and favour messy replies: a score is no failure rate in use.")


if __name__ == "__main__":
    main()
