"""Drives one testbed, on lab hosts or real ones: builds it, reaches it, switches its policy, removes it."""

import ctypes
import dataclasses
import fcntl
import json
import os
import shlex
import sys
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from nova_loadaware import policies
from weighbridge.errors import InputError, WeighbridgeError
from weighbridge.model.layout import Place
from weighbridge.model.names import FIRST_REGION, region_suffix
from weighbridge.paths import DEFAULT_INVENTORY, IS_CHECKOUT, cache_dir, log_dir
from weighbridge.provision.lab.preflight import free_disk_gib
from weighbridge.testbed.ansible import Progress, ask, describe, run_on_terminal, run_playbook
from weighbridge.testbed.calibration import Directions, capacities
from weighbridge.testbed.custody import Custody
from weighbridge.testbed.pause import scheduler_paused
from weighbridge.testbed.recall import Recall
from weighbridge.testbed.toolchain import ansible_environment

if TYPE_CHECKING:
    from weighbridge.cloud import Cloud

_CLONE_NEWNET = 0x40000000
_FULL_GIB = 0.1


def _quiet(play: str, task: str) -> None:
    pass


def policy_of(settings: str) -> str:
    return settings.partition("\n")[0].removeprefix("# policy: ")


@contextmanager
def _as_variables(policy: str | policies.Definition) -> Iterator[dict[str, str]]:
    if isinstance(policy, str):
        yield {"scheduler_policy": policy}
        return
    with tempfile.NamedTemporaryFile("w") as file:  # a package may be too long for a command line
        print(json.dumps(dataclasses.asdict(policy)), file=file, flush=True)
        yield {"scheduler_policy": policy.extends, "scheduler_definition_file": file.name}


def _require_root() -> None:
    if os.geteuid() != 0:
        # sudo has a PATH of its own, without the virtual environment.
        program = ["./weighbridge"] if IS_CHECKOUT else [sys.executable, "-m", "weighbridge"]
        command = shlex.join(["sudo", *program, *sys.argv[1:]])
        raise WeighbridgeError(f"a lab needs root, for its containers and its network. Run: {command}")


class Driver:
    def __init__(self, inventory: Path = DEFAULT_INVENTORY, progress: Progress = _quiet) -> None:
        self.inventory, self.progress = inventory.resolve(), progress
        if self.inventory == DEFAULT_INVENTORY:
            _require_root()  # before Ansible is installed for the wrong user
        testbed = self.testbed = describe(inventory)
        if not testbed.name:
            raise InputError("\n".join(f"{inventory}: {each}" for each in testbed.refusals["identity"]))
        if testbed.on_lab:
            _require_root()
        self.name, self.kind, self.state_dir = testbed.name, testbed.kind, Path(testbed.paths.state_dir)
        self.consent_given = False
        self.controllers = testbed.groups.get("controllers", [])
        self.region = FIRST_REGION  # the one that campaigns run in
        self.namespace = Path("/run/netns", testbed.paths.fabric)
        self.ssh_config = self.state_dir / "ssh" / "config"
        self.log = log_dir() / f"{self.name}.log"
        self._lock: int | None = None
        self.custody = Custody(self)
        self._confirmed = self.state_dir / "scheduler.conf"
        self._recall = Recall([self.ssh(host) for host in self.controllers], self._confirmed)
        self._until_campaign_ends = ExitStack()

    def ssh(self, host: str, *options: str) -> list[str]:
        return ["ssh", "-F", str(self.ssh_config), *options, host]

    @contextmanager
    def locked(self) -> Iterator[int]:
        """One command at a time changes a lab or measures on it."""
        if self._lock is not None:
            yield self._lock
            return
        self.log.parent.mkdir(mode=0o750, parents=True, exist_ok=True)
        with self.log.open("a") as file:
            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                self.progress(f"Waiting for another command that is using the lab {self.name}", "")
                fcntl.flock(file, fcntl.LOCK_EX)
            self._lock = file.fileno()
            try:
                yield self._lock
            finally:
                self._lock = None

    @contextmanager
    def campaign(self) -> Iterator[None]:
        """A second campaign is refused rather than queued, since the wait could be a whole night."""
        self.log.parent.mkdir(mode=0o750, parents=True, exist_ok=True)
        with self.log.with_suffix(".campaign").open("a") as file:
            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise WeighbridgeError(f"another campaign is running on the lab {self.name}") from None
            with self.locked(), self._until_campaign_ends:
                yield

    def claim(self) -> None:
        """Inside campaign(), once the cloud exists: have it alone until the campaign ends."""
        self._until_campaign_ends.enter_context(self.custody.taken())

    def _play(self, playbook: str, **variables: object) -> None:
        if self.consent_given:
            variables["consent_given"] = True
        if self.region != FIRST_REGION:
            variables["testbed_region"] = self.region
        with self.locked() as lock:
            try:
                run_playbook(playbook, self.inventory, self.log, self.progress, variables, lock)
            except WeighbridgeError as error:
                # What fails then is usually a service on some host, and says nothing of a disk.
                if self.testbed.on_lab and free_disk_gib(self.state_dir) < _FULL_GIB:
                    full = f"The disk that holds {self.state_dir} is full. Free some and run this again."
                    raise WeighbridgeError(f"{error}\n{full}") from error
                raise

    def preview(self, playbook: str, **variables: object) -> None:
        if self.kind != "existing":
            raise InputError(f"--check is for a cloud that exists already, and the kit builds {self.name}")
        if not run_on_terminal(playbook, self.inventory, variables, "--check", "--diff"):
            raise WeighbridgeError("the check stopped at the failure above; nothing was changed")

    def build_guest_image(self, ask_for_password: bool = False) -> None:
        """A playbook of its own, so that this machine's password can reach no server."""
        if not ask_for_password:
            self._play("guest_image")
        elif not run_on_terminal("guest_image", self.inventory, {}, "--ask-become-pass"):
            raise WeighbridgeError("the guests' image was not built, for the reason above")

    def recover(self) -> None:
        """Before `up`: undo a killed campaign. If a reboot killed it, the lab has to start first."""
        if self.kind == "quick" and self.custody.awaits_cloud:
            self._play("testbed")
        self.custody.settle()

    def up(self) -> None:
        self._play("site", scheduler_campaign=self.custody.for_switch())

    def down(self) -> None:
        self._play("destroy")

    @property
    def is_built(self) -> bool:
        has_network = self.namespace.exists() or not self.testbed.on_lab
        return has_network and (self.state_dir / "cloud.json").exists()

    @property
    def build_minutes(self) -> float:
        """Of the quick installer's lab, as measured."""
        has_images = any(cache_dir().glob("images/host-*/root"))
        return 2.5 + 0.3 * len(self.testbed.capacities) + 1.5 * (not has_images)

    def _require(self, present: bool) -> None:
        if not present:
            raise WeighbridgeError(f"the lab {self.name} is not up: run `weighbridge up`")

    def _require_schedulers(self) -> None:
        """Those of an existing cloud are there without `up`, which only campaigns need."""
        self._require(self.is_built or self.kind == "existing")

    @property
    def regions(self) -> list[str]:
        built = (place.region for place in self.places().values())
        return list(dict.fromkeys([*self.testbed.regions, *built]))

    def use_region(self, region: str) -> None:
        if self.kind == "existing":
            raise InputError(f"region: on {self.name}, the entry in clouds.yaml chooses the region")
        if region not in self.regions:
            raise InputError(f"{self.name} has no region {region!r}; it has {', '.join(self.regions)}")
        self.region = region

    def places(self) -> dict[str, Place]:
        """Each host's region and cell as they were built, since no API tells a host's cell."""
        path = self.state_dir / "layout.json"
        built = json.loads(path.read_bytes())["hosts"] if path.exists() else {}
        return {host: Place(**place) for host, place in built.items()}

    def clouds(self) -> list["Cloud"]:
        return [self.cloud(region) for region in self.regions]

    def cloud(self, region: str | None = None) -> "Cloud":
        from weighbridge.cloud import Cloud  # openstacksdk is slow to import, and `up` does not need it

        path = self.state_dir / f"cloud{region_suffix(region or self.region)}.json"
        self._require(self.is_built and path.exists())
        return Cloud.model_validate_json(path.read_bytes())

    def set_policy(self, policy: str | policies.Definition, options: Mapping[str, str] | None = None) -> str:
        """`options` hold, on top of the inventory's, until the policy is next set."""
        self._require_schedulers()
        campaign, options = self.custody.for_switch(), dict(options or {})
        switch = campaign, str(policy), frozenset(options.items())
        is_built_in = isinstance(policy, str)
        if not is_built_in:
            self._recall.forget()  # it would not put the installed code back
        if not self._recall.repeat(switch):
            with _as_variables(policy) as named:
                self._play("scheduler", **named, trial_options=options, scheduler_campaign=campaign)
            if campaign and self.kind == "quick" and is_built_in:
                self._recall.remember(switch)
        return self.confirmed_settings()

    def preview_policy(self, policy: str | policies.Definition) -> None:
        with _as_variables(policy) as named:
            self.preview("scheduler", **named)

    @contextmanager
    def quiet(self) -> Iterator[None]:
        with ExitStack() as pauses:
            for host in self.controllers if self.kind == "quick" else ():
                pauses.enter_context(scheduler_paused(self.ssh(host)))
            yield

    def plan_topology(self, prune: bool) -> dict[str, list[str]]:
        self._require(self.is_built)
        answer = ask("topology_plan", self.inventory, topology_prune=prune)
        found: dict[str, list[str]] = {"steps": [], "left": [], "refusals": []}
        has_regions = len(self.regions) > 1
        for region, plan in answer["regions"].items():
            for key, lines in found.items():
                lines += (f"{region}: {line}" if has_regions else line for line in plan[key])
        hosts = answer["hosts"]
        found["left"] += (f"host {host}: not built yet; `up` joins it" for host in hosts["joining"])
        for leaving in hosts["leaving"].values():
            found["left"] += (f"host {host}: no longer declared; `up` takes it out" for host in leaving)
        found["left"] += hosts["refusals"]
        return found

    def apply_topology(self, prune: bool) -> None:
        self._play("topology", topology_prune=prune)

    def restore_schedulers(self, campaign: str = "") -> None:
        """Put back the files that this campaign found, or whichever has changed them."""
        self._play("scheduler_restore", scheduler_campaign=campaign)

    def own_scheduler(self, region: str = "") -> policies.Own:
        """The filters and weighers that a policy starts from, as a region's first scheduler has them."""
        [found] = self._ask(self.testbed.regions[region or FIRST_REGION].controllers[:1], do="own")
        size = found.pop("host_subset_size")
        return policies.Own(**{name: tuple(listed) for name, listed in found.items()}, host_subset_size=size)

    def scheduling_sections(self) -> dict[str, dict[str, str]]:
        """What ranks hosts in the region's first scheduler, its policy included. It holds no login."""
        return self._ask(self.testbed.regions[self.region].controllers[:1], do="sections")[0]

    def decisions(self, since: float) -> list[dict[str, Any]]:
        """What each of the region's schedulers has kept."""
        return self._ask(self.testbed.regions[self.region].controllers, do="decisions", since=since)

    def _ask(self, controllers: list[str], **question: object) -> list[Any]:
        self._require_schedulers()
        return ask(
            "scheduler_ask", self.inventory, asked_controllers=",".join(controllers), scheduler_asked=question
        )

    def rebalance(self, apply: bool) -> dict[str, Any]:
        """One turn of the rebalancer, beside the region's first scheduler. It installs nothing."""
        self._require_schedulers()
        controller = self.testbed.regions[self.region].controllers[0]
        return ask("rebalance", self.inventory, own_controller=controller, scheduler_apply=apply)

    def running_settings(self) -> str:
        """Asks the running scheduler."""
        self._require_schedulers()
        self._play("scheduler_show")
        return self.confirmed_settings()

    def confirmed_settings(self) -> str:
        """What the scheduler ran when it was last asked; empty before that."""
        return self._confirmed.read_text() if self._confirmed.exists() else ""

    def explanations(self, question: dict[str, Any]) -> list[dict[str, Any]]:
        """One from each scheduler that has a record of the VM."""
        self._require_schedulers()
        with self.locked():
            self._play("explain", scheduler_explain=question)
            return json.loads((self.state_dir / "explanations.json").read_bytes())

    def calibrate(self) -> dict[str, dict[str, Directions]]:
        if self.kind != "quick":
            raise InputError(
                f"calibrate runs only on the quick installer's hosts, not on those of {self.name}"
            )
        computes = [host for cloud in self.clouds() for host in cloud.computes]
        with self.locked():
            self.custody.require_free()
            self._play("calibrate")
        folder = self.state_dir / "calibration"
        return {host: capacities(json.loads((folder / f"{host}.json").read_bytes())) for host in computes}

    def enter(self) -> None:
        """Work inside the lab's network from now on."""
        self.join_network()
        if self.testbed.on_lab:
            os.environ["no_proxy"] = "*"

    def join_network(self) -> None:
        """Move this thread, and those that it starts, into the lab's network. No route leads out."""
        if not self.testbed.on_lab:
            return
        self._require(self.namespace.exists())
        libc = ctypes.CDLL(None, use_errno=True)  # os.setns needs Python 3.12
        with self.namespace.open() as namespace:
            if libc.setns(namespace.fileno(), _CLONE_NEWNET):
                raise WeighbridgeError(f"cannot enter {self.namespace}: {os.strerror(ctypes.get_errno())}")

    def shell_environment(self) -> dict[str, str]:
        # Credentials for another cloud would otherwise be mixed with these.
        inherited = {key: value for key, value in ansible_environment().items() if not key.startswith("OS_")}
        if self.testbed.on_lab:
            inherited["no_proxy"] = "*"
        return inherited | {
            "OS_CLIENT_CONFIG_FILE": str(self.state_dir / "clouds.yaml"),
            "OS_CLOUD": self.name,
            "ANSIBLE_INVENTORY": str(self.inventory),
            "WEIGHBRIDGE_PYTHON": sys.executable,
            "WEIGHBRIDGE_SSH_CONFIG": str(self.ssh_config),
        }
