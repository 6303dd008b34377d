# Publishing a recorded talk: transcode it in four parts, treat the sound and the pictures beside that, and package all.
#
#   work     the time on a device of speed 1
#   output   the data that goes to each child
#   parents  the tasks to wait for; "parent: size" takes that much in place of the parent's whole output
tasks:
  - id: fetch
    work: 40 s
    output: 2.4 GB
  - id: split
    work: 1 min
    parents: [fetch]
    output: 560 MB # one quarter of the video

  # The parts differ in how much moves in them.
  - {id: transcode-1, work: 14 min, parents: [split], output: 150 MB}
  - {id: transcode-2, work: 18 min, parents: [split], output: 190 MB}
  - {id: transcode-3, work: 11 min, parents: [split], output: 120 MB}
  - {id: transcode-4, work: 16 min, parents: [split], output: 170 MB}
  - id: merge
    work: 50 s
    parents: [transcode-1, transcode-2, transcode-3, transcode-4]
    output: 630 MB

  # Sound and subtitles.
  - {id: denoise, work: 5 min, parents: [split: 160 MB], output: 160 MB}
  - {id: encode-audio, work: 90 s, parents: [denoise], output: 28 MB}
  - {id: transcribe, work: 12 min, parents: [denoise], output: 90 kB}
  - {id: translate-es, work: 3 min, parents: [transcribe], output: 100 kB}
  - {id: translate-ja, work: 4 min, parents: [transcribe], output: 120 kB}

  # Pictures, from the key frames alone.
  - {id: find-scenes, work: 6 min, parents: [split: 300 MB], output: 45 MB}
  - {id: thumbnails, work: 2 min, parents: [find-scenes], output: 6 MB}
  - {id: trailer, work: 4 min, parents: [find-scenes: 20 kB, merge], output: 35 MB}

  - id: package
    work: 2 min
    parents: [merge, encode-audio, transcribe, translate-es, translate-ja]
    output: 660 MB
  - {id: verify, work: 3 min, parents: [package], output: 10 kB}
  - id: publish
    work: 45 s
    parents: [package, verify, thumbnails, trailer]
