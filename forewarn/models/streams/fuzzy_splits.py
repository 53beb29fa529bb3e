"""When the fuzzy Hoeffding tree splits a leaf, and when it takes a split back.

Plain loops compile several times faster than NumPy's expressions. The code is cached with
fuzzy_loops.py, so touch that file after a change here.
"""

import math

import numba
import numpy as np

from forewarn.models.streams.fuzzy_nodes import FREE, LEAF, Limits, Nodes

LEAN = 10.0
"""A node's sets lean towards its parent's, as if each band held this many more students."""
inner = numba.njit(  # type: ignore[call-overload]
    error_model="numpy", no_cpython_wrapper=True, no_cfunc_wrapper=True
)


@inner
def review(nodes: Nodes, starts: np.ndarray, limits: Limits, order: np.ndarray, due: bool) -> None:
    """Looks again at the nodes whose grace period is over if `due`, and else only tabulates all.

    `order` is working space, with room for every node.
    """
    order[0], step, found = 0, 0, 1
    while step < found:
        node, step = order[step], step + 1
        if not due or nodes.waited[node] >= limits.grace_period:
            _tabulate(nodes, starts, node)
        if due and nodes.waited[node] >= limits.grace_period:
            nodes.waited[node] = 0
            choice = _choose(nodes, starts, node, limits)
            if choice != nodes.variable[node]:
                _split(nodes, starts, node, choice, limits)
        for child in nodes.children[node]:
            if child >= 0:
                order[found], found = child, found + 1


@inner
def _choose(nodes: Nodes, starts: np.ndarray, node: int, limits: Limits) -> int:
    """The variable to split on: the present one, unless the Hoeffding bound says otherwise."""
    counts, present = nodes.counts[node], nodes.variable[node]
    best, top, second = LEAF, 0.0, 0.0
    for variable in range(len(starts) - 1):
        above = nodes.parent[node]
        while above >= 0 and nodes.variable[above] != variable:
            above = nodes.parent[above]
        if above < 0:
            bits = _gain(counts, starts[variable], starts[variable + 1], limits.min_fraction)
            if variable == present:
                nodes.gain[node] = bits
            if bits > top:
                best, top, second = variable, bits, top
            elif bits > second:
                second = bits
    cardinality, surprise = 0.0, -math.log(limits.split_confidence)
    for band in range(len(counts)):
        cardinality += _total(counts[band], starts[0], starts[1])
    # As a share of the gain's range, so that more bands do not delay a tie.
    margin = math.sqrt(surprise / (2 * cardinality))
    bound = math.log2(len(counts)) * margin
    if present != LEAF:
        return best if top - nodes.gain[node] > bound else present
    # Without this, a tie among useless variables would be broken in favour of one of them.
    beyond_chance = top * math.log(2) * cardinality > surprise + math.log(len(starts))
    decided = top - second > bound or margin < limits.tie_threshold
    return best if beyond_chance and decided else LEAF


@inner
def _split(nodes: Nodes, starts: np.ndarray, node: int, variable: int, limits: Limits) -> None:
    """Drops what lay below the node, and gives it a child for each set if there is room."""
    first, last, leaves = starts[variable], starts[variable + 1], 0
    nodes.variable[node], nodes.children[node] = LEAF, -1
    for other in range(len(nodes.variable)):
        above = nodes.parent[other] if nodes.variable[other] != FREE else -1
        while above >= 0 and above != node:
            above = nodes.parent[above]
        if above == node:
            nodes.variable[other] = FREE
        leaves += nodes.variable[other] == LEAF
    if leaves + last - first - 1 > limits.max_leaves:
        return
    nodes.variable[node], child = variable, 0
    nodes.gain[node] = _gain(nodes.counts[node], first, last, limits.min_fraction)
    for branch in range(last - first):
        while nodes.variable[child] != FREE:
            child += 1
        nodes.children[node, branch], nodes.parent[child] = child, node
        nodes.variable[child], nodes.children[child], nodes.waited[child] = LEAF, -1, 0
        for band in range(nodes.totals.shape[1]):
            nodes.totals[child, band] = nodes.counts[node, band, first + branch]
            nodes.counts[child, band] = 0
        for at in range(starts[-1]):
            nodes.trust[child, at] = nodes.trust[node, at]
            nodes.firmness[child, at] = nodes.firmness[node, at]
        _tabulate(nodes, starts, child)


@inner
def _tabulate(nodes: Nodes, starts: np.ndarray, node: int) -> None:
    """Brings the node's naive Bayes tables up to date. Its parent's must have been made."""
    parent, shares = nodes.parent[node], nodes.shares
    for band in range(nodes.totals.shape[1]):
        nodes.priors[node, band] = math.log(nodes.totals[node, band] + 0.5)
        counts = nodes.counts[node, band]
        size = _total(counts, starts[0], starts[1])
        for variable in range(len(starts) - 1):
            sets = starts[variable + 1] - starts[variable]
            for at in range(starts[variable], starts[variable + 1]):
                if node:
                    share = (counts[at] + LEAN * shares[parent, band, at]) / (size + LEAN)
                else:
                    share = (counts[at] + 1 / sets) / (size + 1)
                shares[node, band, at], nodes.logs[node, band, at] = share, math.log(share)


@inner
def _gain(counts: np.ndarray, first: int, last: int, min_fraction: float) -> float:
    """Fuzzy information gain in bits, or 0 unless two of the sets hold `min_fraction` each."""
    total, nats, wide = 0.0, 0.0, 0
    for band in range(len(counts)):
        size = _total(counts[band], first, last)
        total, nats = total + size, nats - _xlogx(size)
    for at in range(first, last):
        size = 0.0
        for band in range(len(counts)):
            size, nats = size + counts[band, at], nats + _xlogx(counts[band, at])
        nats, wide = nats - _xlogx(size), wide + (size > min_fraction * total)
    return max(nats + _xlogx(total), 0.0) / total / math.log(2) if wide > 1 else 0.0


@inner
def _total(counts: np.ndarray, first: int, last: int) -> float:
    total = 0.0
    for at in range(first, last):
        total += counts[at]
    return total


@inner
def _xlogx(count: float) -> float:
    return count * math.log(count) if count > 0 else 0.0
