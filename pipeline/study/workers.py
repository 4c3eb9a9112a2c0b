"""Where fits run: in this process, or on a Dask cluster. Both yield each result as it is done."""

import warnings
from collections.abc import Iterator

from firesift.pipeline.errors import FiresiftError
from firesift.pipeline.runs import Record, library_versions
from firesift.pipeline.study.fits import Bench, Fit


def versions() -> Record:
    import xgboost

    return library_versions() | {"xgboost": xgboost.__version__}


def here(bench: Bench, fits: list[Fit]) -> Iterator[tuple[Fit, bytes]]:
    return ((fit, bench.run(fit)) for fit in fits)


def on_cluster(address: str, bench: Bench, fits: list[Fit]) -> Iterator[tuple[Fit, bytes]]:
    try:
        from distributed import Client, as_completed
    except ImportError:
        raise FiresiftError("--scheduler needs Dask. Install firesift with its extra: pip install '.[dask]'.") from None
    try:
        client = Client(address, timeout=15, set_as_default=False)
        client.wait_for_workers(1, timeout=60)
    except (OSError, ValueError) as error:
        raise FiresiftError(f"No Dask workers answer at {address}. Start them, or leave out --scheduler.") from error
    with client:
        found = client.run(versions, on_error="return")
        if differing := [worker for worker, theirs in found.items() if theirs != versions()]:
            raise FiresiftError(
                f"Worker {differing[0]} lacks firesift or has other library versions. Install the same."
            )
        # The rows travel as a task, not as scattered data, so that the scheduler can make them again for a lost worker.
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            remote = client.submit(Bench, bench.rows, bench.seed, pure=False)
            futures = {client.submit(Bench.run, remote, fit, pure=False): fit for fit in fits}
        for future in as_completed(futures, loop=client.loop):
            yield futures.pop(future), future.result()
