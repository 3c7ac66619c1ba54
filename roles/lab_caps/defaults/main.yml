---
lab_caps_memory_overhead_mb: 1536
