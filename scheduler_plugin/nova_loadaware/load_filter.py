"""Refuses a host whose measured load is over a limit. A load that is unknown refuses nothing."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from nova.scheduler import filters, utils

from nova_loadaware.arithmetic.loads import RESOURCES, over_limit
from nova_loadaware.scheduling import decision, runtime
from nova_loadaware.scheduling.metadata import Metadata
from nova_loadaware.scheduling.metrics import REFUSALS


class LoadFilter(filters.BaseHostFilter):
    # A rebuild stays on its host, whose load may well be the instance's own.
    RUN_ON_REBUILD = False
    # Measured load does not move while the instances of one request are placed.
    run_filter_once_per_request = True

    def __init__(self) -> None:
        self._runtime = runtime.current()

    def filter_all(self, filter_obj_list: Iterable[Any], spec_obj: Any) -> list[Any]:
        hosts = list(filter_obj_list)
        try:
            refused = set() if utils.request_is_rebuild(spec_obj) else self._refused(hosts, spec_obj)
        except Exception as error:
            self._runtime.fault(spec_obj, error)
            return hosts
        return [host for index, host in enumerate(hosts) if index not in refused]

    def host_passes(self, host_state: Any, spec_obj: Any) -> bool:
        return bool(self.filter_all([host_state], spec_obj))

    def _refused(self, hosts: Sequence[Any], spec: Any) -> set[int]:
        settings, log, records = self._runtime.settings, self._runtime.log, self._runtime.records
        survey, metadata = self._runtime.survey(hosts, spec), Metadata(spec.flavor, hosts)
        log.gaps(spec, survey)
        log.complaints(spec, metadata.complaints)
        options = [f"{resource}_limit" for resource in RESOURCES]
        limits = np.column_stack([metadata.by_host(option, getattr(settings, option)) for option in options])
        shares = survey.sure_shares
        over = over_limit(shares, limits)
        if metadata.ignore_load or not over.any():
            return set()

        rows = np.flatnonzero(over.any(axis=1)).tolist()
        reasons = {
            hosts[row].host: ", ".join(
                f"{RESOURCES[i]} {shares[row, i]:.3f} is over {options[i]} {limits[row, i]:g}"
                for i in np.flatnonzero(over[row])
            )
            for row in rows
        }
        shadow = settings.shadow or metadata.shadow
        log.refused(spec, survey, reasons, shadow)
        if records:  # for a request that goes on to no weigher of ours
            with log.despite_failure(spec, "its decision was not recorded"):
                records.add(decision.of_refusals(spec, survey, reasons, shadow))
        if shadow:
            return set()
        self._runtime.count(REFUSALS)
        return set(rows)
