"""`weighbridge advise`: whether a policy is worth switching on. docs/advice.md gives the method."""
