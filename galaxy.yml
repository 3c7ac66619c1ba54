---
namespace: weighbridge
name: lab
version: 0.1.0
description: A lab kit that measures load-aware scheduling against Nova's default
readme: README.md
authors: [The Weighbridge maintainers]
license: [Apache-2.0]
tags: [cloud, openstack]
repository: ""
dependencies:
  community.crypto: 3.5.0
  community.general: 13.5.0
  openstack.cloud: 2.6.0
build_ignore: [.*, "*.pyc", "*.tar.gz", dist, molecule, playbooks/collections, results, scheduler_plugin/tests, tests]
