---
argument_specs:
  main:
    short_description: Ask before a change that others will feel, and stop unless the answer is yes
    options:
      consent_question: {type: str, required: true, description: What is about to happen.}
      consent_given: {type: bool, default: false, description: Go on without asking.}
