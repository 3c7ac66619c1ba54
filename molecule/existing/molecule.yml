---
# inventories/existing, on the default scenario's lab. .config/molecule/config.yml is the base.
ansible:
  executor:
    args:
      ansible_playbook: ["--inventory=${MOLECULE_SCENARIO_DIRECTORY}/inventory", --extra-vars=consent_given=true]
  playbooks:
    create: create.yml
    destroy: destroy.yml

scenario:
  name: existing
  test_sequence: [destroy, syntax, create, check, converge, idempotence, verify, destroy]
