# PyTorch and Open MPI, in a Python of their own.
micromamba create -qy --always-copy -p "$TREE/opt/conda" --relocate-prefix /opt/conda -c conda-forge \
  python=3.12 'pytorch=*=cpu_generic*' numpy openmpi mpi4py
rm -rf "$TREE"/opt/conda/{include,lib/python3.12/site-packages/torch/include}
