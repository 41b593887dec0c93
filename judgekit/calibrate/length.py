"""Deciding whether a correlation of error with length is to be called a bias."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from judgekit.stats.bias import LengthBias, length_bias
from judgekit.stats.groups import Names, group_codes
from judgekit.stats.intervals import ALPHA, Floats

# Length is tested twice, for the error's direction and for its size.
_LEVEL = ALPHA / 2
# With thousands of noisy labels, a test finds differences that change no score. This is a share of the scale.
_SMALLEST_BIAS = 0.02
_FEW_ERRORS, _SHUFFLES = 30, 399


def length_finding(errors: Floats, lengths: ArrayLike, groups: Names | None, scale: int) -> LengthBias | None:
    if (bias := length_bias(errors, lengths, groups)) is None:
        return None
    p = bias.p
    # Spearman's usual p-value is far too small when it rests on an error or two in a small group.
    if bias.found and np.count_nonzero(np.nan_to_num(errors)) < _FEW_ERRORS:
        p = max(p, _p_by_shuffling(errors, lengths, groups, bias.correlation))
    matters = abs(bias.longer - bias.shorter) >= _SMALLEST_BIAS * scale
    return replace(bias, p=p, found=matters and p <= _LEVEL)


def _p_by_shuffling(errors: Floats, lengths: ArrayLike, groups: Names | None, correlation: float) -> float:
    """How often the same errors, dealt at random within each group, follow length as closely."""
    known = ~np.isnan(errors)
    codes, sizes, errors = group_codes(groups, errors.size)[known], np.asarray(lengths)[known], errors[known]
    # `length_bias` puts those that are alone in their group together.
    codes = np.where(np.bincount(codes)[codes] > 1, codes, -1)
    rng, in_order, as_close = np.random.default_rng(0), np.argsort(codes, kind="stable"), 0
    for _ in range(_SHUFFLES):
        dealt = errors[np.lexsort((rng.random(codes.size), codes))]
        found = length_bias(dealt, sizes[in_order], codes[in_order].tolist())
        as_close += found is not None and abs(found.correlation) >= abs(correlation) - 1e-9
    return (1 + as_close) / (1 + _SHUFFLES)
