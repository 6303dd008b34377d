# Written by ppotrain place. Use it with: snakemake --profile THIS_FOLDER
# The plan rents these, in seconds from its beginning:
#   turbo-0 from 0 to 2
cores: 1
# machine_type takes one kind, and so has the first.
set-resources:
  - "first:slurm_partition=turbo"
  - "first:machine_type=turbo"
