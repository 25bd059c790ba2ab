"""Score sets of labelled replies: reactparse beside the peers that are installed."""

import argparse
from collections import Counter
from pathlib import Path

import peers
from corpus import OUTCOMES, Case, judge, load, outcome, read, tool_names


def print_scores(name: str, outcomes: list[str]) -> None:
    counts = Counter(outcomes)
    cells = (f"{counts[key]:7} {counts[key] / len(outcomes):7.1%}" for key in OUTCOMES)
    print(f"{name:18}{''.join(cells)}")


def print_failures(cases: list[Case]) -> None:
    for case in cases:
        step = read(case)
        if (verdict := outcome(case, step)) != "right":
            got = "no such option" if step is None else repr(step)
            print(f"\n{case['id']} {verdict}: {case['text']!r:.700}")
            print(f"  want {case['want']!s:.400}\n  got  {got:.400}")


def peer_outcome(case: Case, peer: peers.Peer) -> str:
    return judge(case, peer.decide(case["text"], tool_names(case.get("tools"))))


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("sets", nargs="+", type=Path, help=".jsonl files, or folders of them")
    options.add_argument("--show", action="store_true", help="print the cases that we get wrong")
    options.add_argument("--alone", action="store_true", help="leave the peers out")
    args = options.parse_args()
    others = {} if args.alone else peers.installed()
    for path in args.sets:
        cases = load(path)
        print(f"\n{path.name}: {len(cases)} cases")
        print(" " * 18 + "".join(f"{key:>15}" for key in OUTCOMES))
        print_scores("reactparse", [outcome(case, read(case)) for case in cases])
        print_scores("with strict=False", [outcome(one, read(one, strict=False)) for one in cases])
        for name, peer in others.items():
            print_scores(name, [peer_outcome(case, peer) for case in cases])
        if args.show:
            print_failures(cases)
    if others:
        print("\nThe peers flag no guesses, so each of their wrong decisions is silent.")
    print("\nThe sets mix formats and favour messy replies: a score is no failure rate in use.")


if __name__ == "__main__":
    main()
