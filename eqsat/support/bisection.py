"""Delta debugging: reducing a set of candidates to those that a failure needs."""

from collections.abc import Callable, Collection, Hashable, Sequence


def minimize_failing_set[Item: Hashable](
    candidates: Sequence[Item], still_fails: Callable[[list[Item]], bool], *, unlikely: Collection[Item] = ()
) -> list[Item]:
    """Return a subsequence of `candidates` for which `still_fails` holds, assuming that it holds for all of them.

    Each chunk of candidates is removed if the failure persists without it, and is otherwise split in two. The
    `unlikely` candidates are the first chunk. Earlier candidates are removed first, so of two that each cause the
    failure, the later one remains. If adding candidates never hides the failure, the result is minimal.
    """
    remaining = list(candidates)
    chunks = [[item for item in candidates if item not in unlikely], [item for item in candidates if item in unlikely]]
    while chunks:
        chunk = chunks.pop()
        removed = set(chunk)
        reduced = [item for item in remaining if item not in removed]
        if chunk and still_fails(reduced):
            remaining = reduced
        elif len(chunk) > 1:
            middle = len(chunk) // 2
            chunks += [chunk[middle:], chunk[:middle]]
    return remaining
