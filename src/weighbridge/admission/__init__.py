"""SLA admission control: which requests to accept, and where. See docs/admission.md."""

from weighbridge.admission.controller import decide
from weighbridge.admission.model import Accept, Algorithm, Offer, Refuse, Request, Vm

__all__ = ["Accept", "Algorithm", "Offer", "Refuse", "Request", "Vm", "decide"]
