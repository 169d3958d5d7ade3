"""Which tensor of one module plays the part of which in another."""

from collections.abc import Callable, Collection

_NAME_RULES: tuple[Callable[[str, str], bool], ...] = (
    lambda ours, theirs: ours == theirs,
    lambda ours, theirs: ours.endswith("." + theirs) or theirs.endswith("." + ours),
    lambda ours, theirs: True,
)


def partners(
    target: Collection[str], reference: Collection[str], could_be: Callable[[str, str], bool]
) -> dict[str, str]:
    """For each of the reference's names, the target's that `could_be` it, where just one is likeliest."""
    found: dict[str, str] = {}
    for rule in _NAME_RULES:
        left = [ours for ours in target if ours not in found.values()]
        pairs = [
            (theirs, ours)
            for theirs in reference
            for ours in left
            if theirs not in found and rule(ours, theirs) and could_be(ours, theirs)
        ]
        all_theirs, all_ours = [pair[0] for pair in pairs], [pair[1] for pair in pairs]
        found |= {
            theirs: ours for theirs, ours in pairs if all_theirs.count(theirs) == all_ours.count(ours) == 1
        }
    return found
