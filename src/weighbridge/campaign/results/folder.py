"""Writes a results folder, and reads it whole."""

from dataclasses import dataclass
from pathlib import Path

from weighbridge.campaign.json_files import read_record, refuse, write_files, write_whole
from weighbridge.campaign.results.damage import faults_of_campaign, faults_of_trial
from weighbridge.campaign.results.load_samples import LoadSample, read_samples, write_samples
from weighbridge.campaign.results.models import Run, Trial
from weighbridge.errors import InputError


@dataclass(frozen=True)
class Results:
    folder: Path
    run: Run
    trials: list[Trial]

    def is_blind(self, trial: Trial) -> bool:
        """A complete trial that says nothing of its policy, which had no load to go by."""
        campaign = self.run.campaign
        arm = campaign.policies[campaign.arms.index(trial.policy)]
        return trial.status == "complete" and trial.was_placed_blind(arm)

    def counts(self, trial: Trial) -> bool:
        return trial.status == "complete" and not self.is_blind(trial)

    @property
    def failed(self) -> list[Trial]:
        """Those that give no figure."""
        return [trial for trial in self.trials if not self.counts(trial)]

    @property
    def finished(self) -> set[int]:
        """The trials that a resumed run leaves as they are. A failure is a result too."""
        return {trial.number for trial in self.trials if trial.status == "failed" or self.counts(trial)}

    def kept(self, retry: bool) -> set[int]:
        """With `retry`, not those that failed or lacked telemetry."""
        spoilt = {each.number for each in self.trials if each.status == "failed" or each.telemetry_missing}
        return self.finished - spoilt if retry else self.finished

    def earlier_attempts(self) -> list[Trial]:
        """The trials that were run again after an error or without telemetry, as they were then."""
        found = (read_record(path, Trial) for path in self.folder.glob("interrupted/*/trial.json"))
        spoilt = [each for each in found if each.number and (each.error or each.status == "complete")]
        return sorted(spoilt, key=lambda each: (each.number, each.started_at))

    def host_load(self, trial: Trial) -> list[LoadSample]:
        path = trial_folder(self.folder, trial) / "host_load.csv"
        return read_samples(path, self.run.hosts) if path.exists() else []


def create(folder: Path, run: Run) -> None:
    write_files(folder, {"run.json": run.model_dump_json(indent=2)})


def write_run(folder: Path, run: Run) -> None:
    write_whole(folder / "run.json", run.model_dump_json(indent=2))


def trial_folder(folder: Path, trial: Trial) -> Path:
    return folder / "trials" / f"{trial.number:02}"


def write_trial(folder: Path, trial: Trial) -> None:
    trial_folder(folder, trial).mkdir(parents=True, exist_ok=True)
    write_whole(trial_folder(folder, trial) / "trial.json", trial.model_dump_json(indent=2))


def write_host_load(folder: Path, trial: Trial, samples: list[LoadSample]) -> None:
    write_samples(trial_folder(folder, trial) / "host_load.csv", samples)


def read(folder: Path) -> Results:
    if not (folder / "run.json").is_file():
        raise InputError(
            f"{folder} is not a results folder: it has no run.json, replay.json or admission.json"
        )
    run = read_record(folder / "run.json", Run)
    refuse(folder / "run.json", faults_of_campaign(run.campaign))
    trials: dict[tuple[int, str], Trial] = {}
    # A trial's record is the first thing in its folder.
    for path in sorted({each.parent / "trial.json" for each in folder.glob("trials/*/[!.]*")}):
        trial = read_record(path, Trial)
        refuse(path, faults_of_trial(trial, run.campaign, path.parent.name))
        if twin := trials.get(key := (trial.repetition, trial.policy)):
            other = trial_folder(folder, twin) / "trial.json"
            raise InputError(f"{path}: has the same repetition and policy as {other}")
        trials[key] = trial
    compared = [trial for trial in trials.values() if trial.number]  # trial 0 is for learning hints
    found = Results(folder, run, sorted(compared, key=lambda trial: trial.number))
    # These are not kept, but their damage must show before a resumed run has spent a trial.
    found.earlier_attempts()
    for trial in found.trials:
        found.host_load(trial)
    return found
