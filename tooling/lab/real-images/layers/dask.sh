# Dask's scheduler and workers, in a Python of their own.
micromamba create -qy --always-copy -p "$TREE/opt/conda" --relocate-prefix /opt/conda -c conda-forge python=3.12 distributed
