"""Prints the tables of docs/benchmarks.md. Name some parts to run only those."""

import sys

import clicks
import cohorts
import fresh
import interfaces
import paper
import peers
import real
from shared import OUT, SHARED

PARTS = {
    "peers": peers.run,
    "fresh": fresh.run,
    "stages": paper.stages,
    "paper": paper.run,
    "real": real.run,
    "priors": real.priors,
    "clicks": clicks.run,
    "corrections": clicks.corrections,
    "cohorts": cohorts.run,
    "interfaces": interfaces.run,
    "sizes": interfaces.sizes,
}

if __name__ == "__main__":
    if not (SHARED / "data").is_dir():
        sys.exit("The benchmark's data is missing. Set CARDIACMOTION_DATA to the folder that holds data/ and peers/.")
    if unknown := set(sys.argv[1:]) - set(PARTS):
        sys.exit(f"There is no part called {unknown.pop()}. The parts are: {' '.join(PARTS)}")
    OUT.mkdir(parents=True, exist_ok=True)
    for part in sys.argv[1:] or PARTS:
        PARTS[part]()
