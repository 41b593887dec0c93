import pytest
from scipy import stats

from judgekit.stats.student import t_quantile


@pytest.mark.parametrize("alpha", [0.5, 0.05, 0.05 / 300, 1e-6])
def test_the_t_quantile_is_scipys(alpha):
    for degrees in [*range(1, 60), 198, 199, 200, 201, 5000, 10**7]:
        assert t_quantile(degrees, alpha) == pytest.approx(stats.t.isf(alpha / 2, degrees), rel=1e-8)
