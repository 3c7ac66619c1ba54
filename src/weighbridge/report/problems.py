"""What a reader must know before believing a run's figures."""

from collections.abc import Iterator

from weighbridge.campaign.results import Results, Trial
from weighbridge.workloads import unixbench

# A generator of one thread can use no more than one core.
_GENERATOR_CORES, _MACHINE_BUSY = 0.9, 0.95
_OTHERS_CORES, _STOLEN = 0.1, 0.1


def of_run(results: Results) -> list[str]:
    run = results.run
    problems = [
        f"Trial {trial.number} ({trial.policy}){problem}"
        for trial in results.trials
        for problem in _of_trial(trial)
    ]
    problems += (
        f"Trial {each.number} ({each.policy}) ran again, and its earlier attempt is in interrupted/: "
        + (each.error or "it lacked telemetry.")
        for each in results.earlier_attempts()
    )
    if len(results.trials) < (planned := run.campaign.repetitions * len(run.campaign.arms)):
        problems.append(f"Only {len(results.trials)} of {planned} trials have run.")
    emulating = [name for name, host in run.hosts.items() if host.virt_type == "qemu"]
    if 0 < len(emulating) < len(run.hosts):
        problems.append(f"Hosts are mixed: {', '.join(emulating)} emulated guests, and the others used KVM.")
    if run.unixbench and run.unixbench != unixbench.SHA256:
        problems.append(
            f"The index scores are a stand-in's: the archive is not UnixBench {unixbench.RELEASE}."
        )
    return problems


def _of_trial(trial: Trial) -> Iterator[str]:
    if trial.status == "failed":
        yield f" failed: {trial.error}"
    elif trial.status == "interrupted":
        yield f" was interrupted: {trial.error}" if trial.error else " was interrupted."
    if trial.telemetry_missing:
        yield " lacked telemetry, so a load-aware policy may have placed VMs blind."
    for warning in trial.warnings:
        yield f": {warning}"
    for vm, got in trial.measurements.items():
        if stalls := [each for each in got.intervals if not each.throughput]:
            yield f": {vm} finished nothing in {len(stalls)} of {len(got.intervals)} intervals."
        if (got.generator_cores or 0) >= _GENERATOR_CORES:
            yield f": {vm}'s load generator may have been short of CPU, at {got.generator_cores} cores."
    if machine := trial.machine:
        if machine.busy >= _MACHINE_BUSY or machine.stolen >= _STOLEN:
            yield (
                f": the load generators may have been short of CPU, as their machine was "
                f"{machine.busy:.0%} busy, with {machine.stolen:.0%} withheld by its hypervisor."
            )
        if (cores := sum(machine.others.values())) >= _OTHERS_CORES:
            yield f": other programs used {cores:.1f} cores meanwhile: {', '.join(machine.others)}."
