"""The cheapest way to give each row of a sparse matrix a column of its own.

scipy's solver passes over every column for each row that it places, and holds the interpreter's lock. Here a row's
search stays among its neighbours, so the time grows with the number of frames, and not with its square.
"""

import heapq

import numpy as np
from scipy import sparse

from cardiacmotion.arrays import Array
from cardiacmotion.imaging.kernels import compiled

UNREACHED = 2**60


def cheapest_assignment(costs: sparse.csr_array) -> Array:
    """(rows,): each one's column. The costs are whole numbers, and every row must be able to have a column."""
    order = np.random.default_rng(0).permutation(costs.shape[0])  # in their own order the last rows search far
    parts = (part.astype(np.int64) for part in (costs.indptr, costs.indices, costs.data))
    return costs.indices[_assign(*parts, costs.shape[1], order)]


@compiled
def _assign(starts: Array, columns: Array, costs: Array, width: int, order: Array) -> Array:
    """Each row's entry, by shortest augmenting paths: Dijkstra's search under the columns' prices."""
    price, distance = np.zeros(width, np.int64), np.full(width, UNREACHED)
    owner, chosen = np.full(width, -1), np.full(len(order), -1)
    from_row, by_entry, reached = np.zeros(width, np.int64), np.zeros(width, np.int64), np.zeros(width, np.int64)
    for first in order:
        nearest, count, row, so_far = [(UNREACHED, 0)], 0, first, 0
        way = end = 0
        while row >= 0:
            for entry in range(starts[row], starts[row + 1]):
                column = columns[entry]
                tried = so_far + costs[entry] - price[column]
                if tried < distance[column]:
                    if distance[column] == UNREACHED:
                        reached[count] = column
                        count += 1
                    distance[column], from_row[column], by_entry[column] = tried, row, entry
                    heapq.heappush(nearest, (tried, column))
            way, end = heapq.heappop(nearest)
            while way > distance[end]:
                way, end = heapq.heappop(nearest)
            row = owner[end]
            so_far = way - costs[chosen[row]] + price[end]
        for other in reached[:count]:
            price[other] += min(distance[other] - way, 0)
            distance[other] = UNREACHED
        while row != first:  # each row on the path gives its column to the one before
            row = from_row[end]
            before, chosen[row], owner[end] = chosen[row], by_entry[end], row
            end = columns[before]
    return chosen
