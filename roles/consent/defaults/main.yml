---
consent_given: false
