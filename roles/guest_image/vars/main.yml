---
guest_image_recipe: "{{ role_path }}/files/prepare-stock"
guest_image_folder: "{{ guest_image_cache_dir }}/stock-{{ ((guest_image_stock_sha256 ~ lookup('file', guest_image_recipe)) | hash('sha256'))[:16] }}"
