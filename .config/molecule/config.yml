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
    ANSIBLE_ROLES_PATH: ${MOLECULE_PROJECT_DIRECTORY}/roles
    ANSIBLE_LIBRARY: ${MOLECULE_PROJECT_DIRECTORY}/plugins/modules
    ANSIBLE_FILTER_PLUGINS: ${MOLECULE_PROJECT_DIRECTORY}/plugins/filter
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
