"""What the workers of one machine share on disk: the ledger of recent VMs, and the records of decisions."""
