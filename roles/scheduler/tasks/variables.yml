---
# No task: importing this gives another role the variables.
[]
