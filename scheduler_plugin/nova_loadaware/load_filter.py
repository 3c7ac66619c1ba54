"""Refuses a host whose measured load is over a limit. A load that is unknown refuses nothing."""

from collections.abc import Iterable
from typing import Any

from nova.scheduler import filters, utils

from nova_loadaware import runtime
from nova_loadaware.arithmetic import over_limit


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
            if utils.request_is_rebuild(spec_obj):
                return hosts
            limits = self._runtime.monitor.settings.limits
            survey = self._runtime.survey(hosts, spec_obj)
            refused = {index for index, loads in enumerate(survey.loads) if over_limit(loads, limits)}
            self._runtime.log.refused(spec_obj, survey, sorted(refused), limits)
        except Exception as error:
            self._runtime.log.fault(spec_obj, error)
            return hosts
        return [host for index, host in enumerate(hosts) if index not in refused]

    def host_passes(self, host_state: Any, spec_obj: Any) -> bool:
        return bool(self.filter_all([host_state], spec_obj))
