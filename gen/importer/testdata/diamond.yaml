tasks:
  - id: load
    work: 10.5
    output: 2 MB
  - id: café
    work: 1200
    parents: [load]
    output: 1.5 GB
  - id: "010"
    work: 30
    parents:
      - load: 500 kB
  - id: join up
    work: 4.25
    parents: [café, "010"]
