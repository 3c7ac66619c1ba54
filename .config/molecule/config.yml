---
# The base of every scenario in molecule/.
prerun: false

dependency:
  name: galaxy
  enabled: false

ansible:
  executor:
    args:
      ansible_playbook: ["--inventory=${MOLECULE_SCENARIO_DIRECTORY}/inventory"]
  env:
    ANSIBLE_COLLECTIONS_PATH: ${MOLECULE_PROJECT_DIRECTORY}/playbooks/collections
    ANSIBLE_GATHERING: explicit
    ANSIBLE_HOST_PATTERN_MISMATCH: ignore
    ANSIBLE_PIPELINING: "true"
  playbooks:
    converge: ../../playbooks/site.yml
    destroy: ../../playbooks/destroy.yml

verifier:
  name: testinfra
  options:
    v: true
    durations: "5"

scenario:
  test_sequence: [destroy, syntax, converge, idempotence, verify, destroy]
