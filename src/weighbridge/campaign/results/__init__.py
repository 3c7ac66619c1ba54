"""The results folder: what a campaign hands to a report."""

# ruff: noqa: F401

from weighbridge.campaign.results.folder import (
    Results,
    create,
    read,
    trial_folder,
    write_host_load,
    write_run,
    write_trial,
)
from weighbridge.campaign.results.load_samples import LoadSample
from weighbridge.campaign.results.models import (
    RESOURCES,
    Host,
    Load,
    Machine,
    MeasuredOn,
    Placement,
    Run,
    Trial,
    VirtType,
    has_gaps,
)
from weighbridge.campaign.results.resuming import (
    require_same,
    require_unused,
    set_aside,
    set_trial_aside,
    to_carry_on,
)
