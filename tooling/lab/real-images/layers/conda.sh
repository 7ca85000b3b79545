# Python and NumPy, with enough of their usual company to be as large, and have as many files, as a scientist's image.
micromamba create -qy --always-copy -p "$TREE/opt/conda" --relocate-prefix /opt/conda -c conda-forge \
  python=3.12 numpy scipy pandas matplotlib-base scikit-learn sympy psycopg2 redis-py
