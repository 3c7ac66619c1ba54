"""What makes a well-formed record unfit for the rest of its folder."""

from collections.abc import Iterator

from nova_loadaware import policies
from weighbridge.campaign.definition import Campaign
from weighbridge.campaign.json_files import repeats
from weighbridge.campaign.results.models import Trial


def faults_of_campaign(campaign: Campaign) -> Iterator[str]:
    for request in campaign.requests:
        if request.workload not in campaign.workloads:
            yield f"campaign.workloads: lacks {request.workload!r}"
    for arm in campaign.policies:
        try:
            policies.parse(arm.stated)
        except ValueError as error:
            yield f"campaign.policies: {error}"


def faults_of_trial(trial: Trial, campaign: Campaign, folder_name: str) -> Iterator[str]:
    if folder_name != f"{trial.number:02}":
        yield f"is that of trial {trial.number}, which belongs in the folder {trial.number:02}"
    if trial.policy not in campaign.arms:
        yield f"policy: {trial.policy!r} is not one of run.json's: {', '.join(campaign.arms)}"
    if not (trial.number - 1) // len(campaign.arms) + 1 == trial.repetition <= campaign.repetitions:
        yield f"run.json plans no trial {trial.number} in repetition {trial.repetition}"
    if trial.status == "complete" and trial.error:
        yield "status: is complete, but there is an error"
    placed = [each.name for each in trial.placements]
    measured = {vm for request in campaign.measured for vm in request.vms}
    yield from repeats("placements: the VM", placed)
    for vm in sorted(
        (set(placed) - campaign.vms.keys()) | ({*trial.measurements, *trial.unixbench} - measured)
    ):
        yield f"run.json has no such VM as {vm!r} to place or to measure"
    neighbours = campaign.vms.keys() - measured
    for vm in sorted(trial.neighbours.keys() - neighbours):
        yield f"neighbours: run.json has no such neighbour as {vm!r}"
    background = neighbours if campaign.background == "shared" else set()
    for each in trial.placements:
        if each.shared and each.name not in background:
            yield f"placements: {each.name!r} is shared, but run.json has it in no shared background"
        if trial.number and trial.status == "complete" and each.name in background and not each.shared:
            yield f"placements: {each.name!r} is not shared, but run.json has it in the shared background"
    if trial.number and trial.status == "complete":
        yield from (f"measurements: {vm!r} is missing" for vm in sorted(measured - trial.measurements.keys()))
        yield from (f"placements: {vm!r} is missing" for vm in campaign.vms if placed and vm not in placed)
