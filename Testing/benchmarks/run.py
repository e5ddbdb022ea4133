"""Prints the tables of docs/benchmarks.md. Name some parts to run only those."""

import sys

import apical
import clicks
import cohorts
import exams
import expected_measures
import finding
import gated_ct
import interfaces
import intervals
import mistakes
import paper
import peers
import real
import revolved
import small
import waits
from running import OUT

PARTS = {
    "apical": (apical.pairs, apical.clips, apical.clicks),
    "revolved": (revolved.run,),
    "real": (real.pairs, real.beats, real.cross_validated),
    "exams": (exams.real, exams.views),
    "small": (small.run,),
    "ct": (gated_ct.simulated, gated_ct.fibres, gated_ct.doses),
    "peers": (peers.given, peers.ends),
    "fresh": (peers.fresh,),
    "stages": (paper.stages,),
    "paper": (paper.run,),
    "priors": (real.priors,),
    "mistakes": (mistakes.either_end, mistakes.wrong_outlines),
    "finding": (finding.pairs, finding.views, finding.exams, finding.fresh),
    "clicks": (clicks.run,),
    "corrections": (clicks.corrections, clicks.true_contours),
    "intervals": (intervals.fresh, intervals.given, intervals.experts),
    "expected": (expected_measures.run,),
    "cohorts": (cohorts.real, cohorts.simulated),
    "interfaces": (interfaces.run,),
    "waits": (waits.clips, waits.corrections, waits.first_runs),
    "sizes": (interfaces.sizes,),
}

if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - set(PARTS):
        sys.exit(f"There is no part called {unknown.pop()}. The parts are: {' '.join(PARTS)}")
    OUT.mkdir(parents=True, exist_ok=True)
    for part in sys.argv[1:] or PARTS:
        for measure in PARTS[part]:
            measure()
