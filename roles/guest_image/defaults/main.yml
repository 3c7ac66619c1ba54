---
guest_image_stock: ""
guest_image_stock_sha256: ""
