# The constants of a workflow engine, for ppotrain's --calibration.
format_version: 1
overhead_s: 13.5  # added to every task
dispatch_s: 0.25  # between the starts of two tasks
store_mb_s: 120  # of one store that all input passes through; 0 is none
