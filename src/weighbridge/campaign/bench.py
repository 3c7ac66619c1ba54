"""The state of the cloud that outlasts a trial."""

import time
from contextlib import ExitStack
from dataclasses import dataclass, field

from weighbridge.campaign.definition import Arm
from weighbridge.campaign.fleet import Fleet
from weighbridge.campaign.results import Placement
from weighbridge.cloud import Schedulers
from weighbridge.workloads.job import Job


@dataclass
class Background:
    """Neighbours that keep running through all of a repetition's trials."""

    placements: list[Placement] = field(default_factory=list)
    jobs: dict[str, Job] = field(default_factory=dict)
    running: ExitStack = field(default_factory=ExitStack)


@dataclass
class Bench:
    fleet: Fleet
    schedulers: Schedulers
    no_failed_builds: bool  # the last VM on every compute started well
    background: Background | None = None
    load_changed_at: float = field(default_factory=time.monotonic)  # when the kit last started or ended any
    _policy: tuple[str, dict[str, str], str] | None = None

    def set_policy(self, arm: Arm) -> str:
        """Returns the scheduler's settings."""
        if not self._policy or self._policy[:2] != (arm.policy, arm.options):
            self._policy = None
            self._policy = arm.policy, arm.options, self.schedulers.set_policy(arm.stated, arm.options)
        return self._policy[2]

    def distrust(self) -> None:
        """After a trial that went wrong, the next one starts from nothing."""
        self._policy, self.no_failed_builds = None, False
        self.end_background()

    def note_change(self) -> None:
        self.load_changed_at = time.monotonic()

    def end_background(self) -> None:
        """Its VMs go with the next `clear`."""
        if background := self.background:
            self.background = None
            background.running.close()
            self.note_change()

    def close(self) -> None:
        """For a run that is stopped between two trials."""
        if self.background:
            self.end_background()
            self.clear()

    def clear(self, wait: bool = True) -> None:
        """Delete every VM of the kit's but the background's."""
        delete = self.fleet.delete_all if wait else self.fleet.begin_deleting
        delete(keep=self.background.placements if self.background else ())
