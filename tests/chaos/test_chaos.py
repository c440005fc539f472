from pkgutil import resolve_name

import pytest

from tests.chaos.driver import breakable_stack, run_seed
from tests.chaos.faults import FAULTS
from tests.chaos.mutations import MUTATIONS

# The others are mostly waiting, and have tests of their own.
_QUICK = (*(kind for kind in FAULTS if kind.startswith("kill after")), "restart database")


@pytest.mark.timeout(900)
def test_a_round_of_faults_leaves_a_true_state(tmp_path):
    with breakable_stack(tmp_path) as stack:
        result = run_seed(stack, seed=2, faults=len(_QUICK), kinds=_QUICK)
    assert result.violations == []
    assert result.merged > 0


@pytest.mark.parametrize("name", MUTATIONS)
def test_each_mutation_names_a_function(name):
    assert callable(resolve_name(MUTATIONS[name].function))
