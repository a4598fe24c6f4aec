base: &base {max: 3, spot: yes, ratio: 0.5, version: "1.30", nothing: ~}
db:
  <<: *base
  taints: [dedicated]
