from numba.core.caching import CacheImpl

from sampler.numerics.compiled import entry


def test_code_still_compiles_with_nowhere_to_cache_it(monkeypatch):
    monkeypatch.setattr(CacheImpl, "_locator_classes", [])
    doubled = entry(lambda x: 2 * x)
    assert doubled(4) == 8 and doubled.stats.cache_path is None
