---
argument_specs:
  main:
    short_description: Run Kolla-Ansible's bootstrap, prechecks, deploy and post-deploy, if anything that they read has changed
    options:
      kolla_deploy_dir: &dir {type: path, required: true, description: The folder that kolla_config wrote.}
      kolla_deploy_inventories: &inventories {type: list, elements: path, required: true, description: Where the hosts are.}
      kolla_deploy_watched: {type: list, elements: path, default: [], description: More folders whose change calls for a deploy.}
      kolla_deploy_hosts: {type: list, elements: str, description: The hosts to prepare; by default the controllers and computes.}
      kolla_deploy_bare_hosts:
        {type: list, elements: str, default: [], description: "Hosts with nothing of Kolla's, which are prepared and deployed to in any case."}
      kolla_deploy_bootstrap:
        {type: bool, default: true, description: Install the openstack.kolla collection and run bootstrap-servers.}
      kolla_deploy_collection:
        {type: str, default: "", description: "A folder, archive or git URL of that collection, in place of the one in requirements.yml."}
      kolla_deploy_test_images: {type: bool, default: false, description: Accept the images that Kolla publishes for testing.}
      kolla_deploy_prefix: &prefix {type: list, elements: str, default: [], description: Words before each command.}
  destroy:
    short_description: Run Kolla-Ansible's destroy, on Kolla's own servers only
    options:
      kolla_deploy_dir: *dir
      kolla_deploy_inventories: *inventories
      kolla_deploy_prefix: *prefix
