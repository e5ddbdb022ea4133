"""The flow of greatest weight through a network. Each solver returns which edges carry it."""

import numpy as np
from scipy import sparse

from cardiacmotion.arrays import Array
from cardiacmotion.flow.assignment import cheapest_assignment
from cardiacmotion.flow.network import Network


def solve_lp(network: Network, constraints: str) -> Array:
    """Eq. 4 in HiGHS. The matrix is totally unimodular, so a vertex of the relaxation is binary.

    "out" is Eq. 2, and "in" its mirror image. "balance" adds Eq. 3, an equality although Eq. 4 writes
    an inequality, on the inner frames. "loop" holds it on every frame, across the closing edges.
    """
    import highspy

    count = len(network.weights)
    if count == 0:
        return np.zeros(0, bool)
    leaving, entering = (
        sparse.csr_array((np.ones(count), (ends, np.arange(count))), shape=(network.size, count))
        for ends in (network.sources, network.targets)
    )
    inner = slice(network.width, network.size - network.width)
    rows = {
        "out": [(leaving, 1)],
        "in": [(leaving, 1), (entering, 1)],
        "balance": [(leaving, 1), (entering[inner.stop :], 1), ((entering - leaving)[inner], 0)],
        "loop": [(leaving, 1), (entering - leaving, 0)],
    }[constraints]
    matrix = sparse.vstack([block for block, _ in rows], format="csr")
    upper = np.concatenate([np.full(block.shape[0], float(bound)) for block, bound in rows])

    highs = highspy.Highs()
    highs.silent()
    highs.addVars(count, np.zeros(count), np.ones(count))
    highs.changeColsCost(count, np.arange(count, dtype=np.int32), -network.weights)
    highs.addRows(len(upper), np.zeros_like(upper), upper, matrix.nnz, matrix.indptr, matrix.indices, matrix.data)
    highs.run()
    if highs.getModelStatus() != highspy.HighsModelStatus.kOptimal:
        raise RuntimeError(f"HiGHS did not solve the flow network: {highs.getModelStatus()}")
    return np.array(highs.getSolution().col_value) > 0.5


def solve_matching(network: Network, loop: bool) -> Array:
    """The "loop" or the "balance" flow, much faster: give every node one successor, where an unused node is its own.

    Without the loop, the last frame needs no successors. Nodes of the two end frames then cost extra as
    successors, so that every inner node gets a predecessor first.
    """
    nodes = np.arange(network.size if loop else network.size - network.width)
    sources, targets = np.concatenate([network.sources, nodes]), np.concatenate([network.targets, nodes])
    costs = 2 - np.concatenate([network.weights, np.zeros(len(nodes))])
    if not loop:
        costs += 2 * network.frames * ((targets < network.width) | (targets >= len(nodes)))
    # Whole numbers keep the matcher from circling on rounding errors.
    graph = sparse.csr_array((np.rint(1e6 * costs), (sources, targets)), shape=(len(nodes), network.size))
    return cheapest_assignment(graph)[network.sources] == network.targets
