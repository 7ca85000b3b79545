gcc -static -O2 -Wall -Werror -s -o "$TREE/hello" "$RECIPES/static.c"
