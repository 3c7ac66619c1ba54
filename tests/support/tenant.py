"""Somebody who goes on booting VMs, whatever the operator does."""

import threading

from weighbridge.campaign.fleet import Fleet


class Tenant(threading.Thread):
    def __init__(self, cloud):
        super().__init__(daemon=True)
        self.fleet, self.ending, self.booted, self.errors = Fleet(cloud), threading.Event(), [], []

    def run(self):
        try:
            while not self.ending.wait(2) and len(self.booted) < 1000:
                self.booted.append(vm := self.fleet.launch("tenant", "small"))
                self.fleet.delete(vm)
        except Exception as error:
            self.errors.append(error)

    def end(self):
        """Returns what went wrong."""
        self.ending.set()
        self.join()
        self.fleet.delete_all()
        return self.errors + [vm.fault for vm in self.booted if vm.fault]
