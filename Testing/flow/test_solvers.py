from itertools import product

import numpy as np
import pytest

from cardiacmotion.flow.network import Network, build_network
from cardiacmotion.flow.solvers import solve_lp, solve_matching
from cardiacmotion.flow.tracking import best_paths


def tiny(seed):
    random = np.random.default_rng(seed)
    edges = np.array([(3 * t + a, 3 * ((t + 1) % 3) + b) for t, a, b in product(range(3), repeat=3)])
    return Network(3, 3, *edges[random.permutation(27)[:14]].T, random.random(14))


def brute_force(network, constraints):
    flows = np.array(list(product((0, 1), repeat=len(network.weights))))
    leaving, entering = (flows @ np.eye(9, dtype=int)[ends] for ends in (network.sources, network.targets))
    allowed = (leaving <= 1).all(axis=1) & ((entering <= 1).all(axis=1) | (constraints == "out"))
    balanced = {"balance": slice(3, 6), "loop": slice(9)}.get(constraints, slice(0))
    return (flows[allowed & (leaving == entering)[:, balanced].all(axis=1)] @ network.weights).max()


@pytest.mark.parametrize("constraints", ["out", "in", "balance", "loop"])
@pytest.mark.parametrize("seed", range(12))
def test_highs_finds_the_best_flow(constraints, seed):
    network = tiny(seed) if constraints == "loop" else tiny(seed).without_loop()
    assert network.weights[solve_lp(network, constraints)].sum() == pytest.approx(brute_force(network, constraints))


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("constraints", ["balance", "loop"])
def test_the_matching_equals_the_lp(seed, constraints):
    random = np.random.default_rng(seed)
    network = build_network(random.random((6, 60, 3)), random.random((6, 60, 5)), 3)
    network = network if constraints == "loop" else network.without_loop()
    best = network.weights[solve_lp(network, constraints)].sum()
    assert network.weights[solve_matching(network, constraints == "loop")].sum() == pytest.approx(best, abs=1e-3)


def test_shuffled_points_are_followed_home():
    random = np.random.default_rng(0)
    points, features = 30 * random.random((40, 3)), random.random((40, 8))
    orders = np.array([random.permutation(40) for _ in range(5)])
    network = build_network(points[orders] + 0.2 * random.random((5, 40, 3)), features[orders], 3)
    paths = best_paths(network, "loop", 0.3)
    assert paths.shape == (6, 40)
    assert (orders.ravel()[paths] == orders[0]).all()
