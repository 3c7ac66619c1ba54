---
project_quota: {instances: 100, cores: 400, ram: 409600}
