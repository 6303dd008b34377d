format_version: 1
axes:
  name: [a b]
  threads: [1, 2]
repeats: 2
env: {THREADS: "{threads}"}
command: [sh, -c, 'test "$THREADS$0" != 22 && echo "took $((12 * $0 / THREADS)) s"', "{repeat}"]
metrics:
  seconds: {pattern: 'took (\S+) s'}
