"""Where replays run: in this process, in local processes, or on a Dask cluster."""

import atexit
import contextlib
import functools
import gc
import itertools
import multiprocessing
import os
import pickle
import signal
import threading
import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent import futures
from concurrent.futures.process import BrokenProcessPool
from importlib import metadata
from typing import Any, NamedTuple, Protocol

import weighbridge
from weighbridge.errors import InputError, WeighbridgeError
from weighbridge.scenario import Scenario, load

Progress = Callable[[float], object]
_CONNECT_S = 30
_ONE_AT_A_TIME = threading.Lock()  # Nova's configuration is global, and a Dask worker has threads


class Task(NamedTuple):
    source: str | Scenario
    draw: int  # of a recipe
    work: Callable[[Scenario, Progress], Any]  # is pickled


class Workers(Protocol):
    count: int

    def each(self, tasks: Sequence[Task], progress: Progress) -> Iterator[tuple[int, Any]]:
        """Each task's number and its result or InputError, as they end. `progress` gets the share done."""


@contextlib.contextmanager
def started(jobs: int = 1, dask: str | None = None) -> Iterator[Workers]:
    try:
        with (
            _on_dask(dask)
            if dask
            else _in_processes(jobs)
            if jobs > 1
            else contextlib.nullcontext(_Here()) as w
        ):
            yield w
    finally:
        _loaded.cache_clear()


def versions() -> dict[str, str]:
    return {"weighbridge": weighbridge.__version__, "nova": metadata.version("nova")}


def collect_garbage_rarely() -> None:
    """For a process that is there to replay. Nova's import leaves a huge heap in which nothing is garbage."""
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)


@functools.lru_cache(1)
def _loaded(source: str | Scenario, draw: int) -> Scenario:
    return source if isinstance(source, Scenario) else load(source, draw=draw)


def _run(task: Task, progress: Progress = lambda share: None) -> Any:
    # Nova takes seconds to import, only workers need it, and its libraries' deprecations are not the user's.
    with _ONE_AT_A_TIME:
        with warnings.catch_warnings(record=True):
            import weighbridge.replay.engine  # noqa: F401
        try:
            return task.work(_loaded(task.source, task.draw), progress)
        except InputError as error:
            return error
        finally:
            progress(1)


class _Here:
    count = 1

    def each(self, tasks: Sequence[Task], progress: Progress) -> Iterator[tuple[int, Any]]:
        def told(number: int, share: float) -> None:
            progress((number + share) / len(tasks))

        for number, task in enumerate(tasks):
            yield number, _run(task, functools.partial(told, number))


class _Processes:
    def __init__(self, pool: futures.Executor, count: int, done: Any) -> None:
        self._pool, self.count, self._done = pool, count, done

    def each(self, tasks: Sequence[Task], progress: Progress) -> Iterator[tuple[int, Any]]:
        self._done.value = 0
        pending = {self._pool.submit(_run_in_process, task): number for number, task in enumerate(tasks)}
        while pending:
            done, _ = futures.wait(pending, 0.25, futures.FIRST_COMPLETED)
            progress(self._done.value / len(tasks))
            yield from ((pending.pop(future), future.result()) for future in done)


@contextlib.contextmanager
def _in_processes(jobs: int) -> Iterator[Workers]:
    context = multiprocessing.get_context("spawn")  # since the progress bar has a thread
    done, others = context.RawValue("d"), set(multiprocessing.active_children())
    with futures.ProcessPoolExecutor(jobs, context, _start_process, (done,)) as pool:
        try:
            yield _Processes(pool, jobs, done)
        except BrokenProcessPool as error:
            raise WeighbridgeError("a worker was killed, perhaps for memory; try fewer --jobs") from error
        except BaseException:
            for worker in set(multiprocessing.active_children()) - others:
                worker.terminate()
            raise


_done: Any = None  # tasks, for the progress bar alone, so a lost update does no harm


def _start_process(done: Any) -> None:
    global _done
    _done = done
    collect_garbage_rarely()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent ends its workers
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _run_in_process(task: Task) -> Any:
    told = 0.0

    def progress(share: float) -> None:
        nonlocal told
        _done.value, told = _done.value + share - told, share

    return _run(task, progress)


class _Dask:
    """Scenarios are read here, since a worker may not have the files."""

    def __init__(self, client: Any) -> None:
        self._client, self.count = client, len(client.nthreads())

    def each(self, tasks: Sequence[Task], progress: Progress) -> Iterator[tuple[int, Any]]:
        from distributed import as_completed

        # As a task, and not scattered, so that Dask can make it again if its worker is lost.
        @functools.lru_cache(1)
        def sent(source: str | Scenario, draw: int) -> Any:
            try:
                found: object = _loaded(source, draw)
            except InputError as error:
                found = error
            with warnings.catch_warnings(record=True):  # Dask would advise scattering
                return self._client.submit(pickle.loads, pickle.dumps(found), pure=False)

        def submit(number: int, task: Task) -> Any:
            work = pickle.dumps((number, task.work))
            return self._client.submit(_run_on_dask, sent(task.source, task.draw), work, pure=False)

        waiting = itertools.starmap(submit, enumerate(tasks))  # lazily, since scenarios may be large
        running = as_completed(itertools.islice(waiting, 4 * self.count), loop=self._client.loop)
        for count, future in enumerate(running, 1):
            result = future.result()
            running.update(itertools.islice(waiting, 1))
            progress(count / len(tasks))
            yield result


def _run_on_dask(scenario: Scenario | InputError, pickled: bytes) -> tuple[int, Any]:
    number, work = pickle.loads(pickled)
    return number, scenario if isinstance(scenario, InputError) else _run(Task(scenario, 0, work))


@contextlib.contextmanager
def _on_dask(address: str) -> Iterator[Workers]:
    from distributed import Client, KilledWorker
    from distributed.client import FutureCancelledError

    try:
        client = Client(address, timeout=_CONNECT_S, set_as_default=False)
    except (OSError, ValueError) as error:
        raise WeighbridgeError(f"no Dask scheduler answers at {address}: {error}") from error
    with client:
        try:
            client.wait_for_workers(1, timeout=_CONNECT_S)
            theirs = client.run(versions)
        except TimeoutError:
            raise WeighbridgeError(f"the Dask cluster at {address} has no worker") from None
        except ImportError as error:
            raise WeighbridgeError(f"install the kit on every Dask worker: {error}") from error
        for worker, found in theirs.items():
            if found != versions():
                raise WeighbridgeError(f"the Dask worker {worker} has {found}, and this machine {versions()}")
        try:
            yield _Dask(client)
        except KilledWorker as error:
            raise WeighbridgeError(
                f"a replay killed several Dask workers, perhaps for memory: {error}"
            ) from error
        except FutureCancelledError as error:
            raise WeighbridgeError(f"the Dask cluster at {address} was lost: {error}") from error
