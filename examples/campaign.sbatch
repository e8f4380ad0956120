#!/bin/bash
# A campaign as a Slurm job array. Submit it again to finish what the time limit cut off.
#SBATCH --job-name=labsreport
#SBATCH --array=0-15
#SBATCH --cpus-per-task=8
#SBATCH --time=24:00:00

SHARDS=16  # not the array's size, so that "sbatch --array=3,7" redoes just those
exec labsreport run "${1:-paper}" \
    --shard "$SLURM_ARRAY_TASK_ID/$SHARDS" \
    --store "shards/$SLURM_ARRAY_TASK_ID.sqlite"
