"""The trial that a campaign's hints are learned from."""

import math
import time
from collections.abc import Iterable
from contextlib import ExitStack

from weighbridge import profiles
from weighbridge.campaign import plan
from weighbridge.campaign.results import Placement
from weighbridge.campaign.trial import TrialRunner
from weighbridge.cloud import Cloud
from weighbridge.errors import about
from weighbridge.importers.prometheus import Prometheus


def turns(placements: Iterable[Placement]) -> list[list[Placement]]:
    """A flavor's VMs share a turn, and no two flavors of a turn share a host."""
    by_flavor: dict[str, list[Placement]] = {}
    for placement in placements:
        by_flavor.setdefault(placement.flavor, []).append(placement)
    planned: list[list[Placement]] = []
    for vms in by_flavor.values():
        hosts = {vm.host for vm in vms}
        for turn in planned:
            if hosts.isdisjoint(vm.host for vm in turn):
                turn.extend(vms)
                break
        else:
            planned.append(vms)
    return planned


class LearningRunner(TrialRunner):
    """Loads take turns, since a VM on a saturated host shows what it got, not what it wanted."""

    def learn(self, cloud: Cloud) -> list[profiles.Profile]:
        self._cloud = cloud
        self._learned: list[profiles.Profile] = []
        self.run()
        return self._learned

    def _experiment(self, jobs: ExitStack) -> None:
        # Under emulation a boot is any VM's busiest time, and rates remember it for a while.
        skipped_s = math.ceil(self.telemetry.lag_s)
        watched_s = plan.watched_s(self.campaign)
        vms = [*self.planned.neighbours, *self.planned.measured]
        arrived = self._arrivals.arrive(vms, skipped_s + watched_s, jobs)
        for turn in turns(vm for vm in self.trial.placements if vm.flavor in self.campaign.vm_types):
            self.say(f"watching {', '.join(vm.name for vm in turn)} for {skipped_s + watched_s} s")
            began = time.time()
            for vm in turn:
                arrived[vm.name].start()
            for vm in turn:
                with about(vm.name):
                    arrived[vm.name].output()
            found, _ = profiles.learn(
                self._cloud.connect(),
                Prometheus.of(self._cloud),
                self._cloud.guest_exporter,
                since_s=round(time.time() - began) - skipped_s,
                step_s=watched_s // (2 * profiles.LEAST_SAMPLES),
                computes=self._cloud.computes,
            )
            watched = {self.fleet.flavors.own + vm.flavor for vm in turn}
            self._learned += [profile for profile in found if profile.flavor in watched]
