# Finding the variants in six sequenced samples. Each is trimmed, aligned, sorted and called; then all are joined.
#
#   work           the time with the cores that it asks for, on a machine of speed 1
#   cores, memory  what it holds while it runs. Its group is its id without the number
tasks:
  - {id: index, work: 9 min, cores: 2, memory: 40 GB, output: 5 GB}

  - {id: trim-1, work: 6 min, cores: 2, memory: 2 GB, output: 4 GB}
  - {id: check-1, work: 4 min, memory: 1 GB, parents: [trim-1], output: 1 MB}
  - {id: align-1, work: 22 min, cores: 8, memory: 14 GB, parents: [index, trim-1], output: 6 GB}
  - {id: sort-1, work: 7 min, cores: 2, memory: 12 GB, parents: [align-1], output: 3 GB}
  - {id: call-1, work: 15 min, cores: 4, memory: 6 GB, parents: [sort-1], output: 200 MB}

  - {id: trim-2, work: 8 min, cores: 2, memory: 2 GB, output: 6 GB}
  - {id: check-2, work: 6 min, memory: 1 GB, parents: [trim-2], output: 1 MB}
  - {id: align-2, work: 31 min, cores: 8, memory: 14 GB, parents: [index, trim-2], output: 8 GB}
  - {id: sort-2, work: 10 min, cores: 2, memory: 12 GB, parents: [align-2], output: 4 GB}
  - {id: call-2, work: 21 min, cores: 4, memory: 6 GB, parents: [sort-2], output: 280 MB}

  - {id: trim-3, work: 4 min, cores: 2, memory: 2 GB, output: 3 GB}
  - {id: check-3, work: 3 min, memory: 1 GB, parents: [trim-3], output: 1 MB}
  - {id: align-3, work: 15 min, cores: 8, memory: 14 GB, parents: [index, trim-3], output: 4 GB}
  - {id: sort-3, work: 5 min, cores: 2, memory: 12 GB, parents: [align-3], output: 2 GB}
  - {id: call-3, work: 10 min, cores: 4, memory: 6 GB, parents: [sort-3], output: 140 MB}

  - {id: trim-4, work: 7 min, cores: 2, memory: 2 GB, output: 5 GB}
  - {id: check-4, work: 5 min, memory: 1 GB, parents: [trim-4], output: 1 MB}
  - {id: align-4, work: 25 min, cores: 8, memory: 14 GB, parents: [index, trim-4], output: 7 GB}
  - {id: sort-4, work: 8 min, cores: 2, memory: 12 GB, parents: [align-4], output: 3 GB}
  - {id: call-4, work: 17 min, cores: 4, memory: 6 GB, parents: [sort-4], output: 230 MB}

  - {id: trim-5, work: 5 min, cores: 2, memory: 2 GB, output: 3 GB}
  - {id: check-5, work: 3 min, memory: 1 GB, parents: [trim-5], output: 1 MB}
  - {id: align-5, work: 19 min, cores: 8, memory: 14 GB, parents: [index, trim-5], output: 5 GB}
  - {id: sort-5, work: 6 min, cores: 2, memory: 12 GB, parents: [align-5], output: 3 GB}
  - {id: call-5, work: 13 min, cores: 4, memory: 6 GB, parents: [sort-5], output: 170 MB}

  - {id: trim-6, work: 11 min, cores: 2, memory: 2 GB, output: 7 GB}
  - {id: check-6, work: 7 min, memory: 1 GB, parents: [trim-6], output: 1 MB}
  - {id: align-6, work: 40 min, cores: 8, memory: 14 GB, parents: [index, trim-6], output: 11 GB}
  - {id: sort-6, work: 13 min, cores: 2, memory: 12 GB, parents: [align-6], output: 5 GB}
  - {id: call-6, work: 27 min, cores: 4, memory: 6 GB, parents: [sort-6], output: 360 MB}

  - id: join
    work: 8 min
    cores: 4
    memory: 48 GB
    parents: [call-1, call-2, call-3, call-4, call-5, call-6]
    output: 300 MB
  - {id: annotate, work: 5 min, cores: 2, memory: 8 GB, parents: [join], output: 400 MB}
  - id: report
    work: 1 min
    parents: [annotate, check-1, check-2, check-3, check-4, check-5, check-6]
