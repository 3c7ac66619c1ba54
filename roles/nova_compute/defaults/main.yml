---
nova_compute_cell_address: ""
