---
credentials_regions: []
