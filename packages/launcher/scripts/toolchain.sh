#!/bin/sh
# Describes the compilers, their headers and their C libraries, for the cache key of the `native` task.
mkdir -p .turbo
{
  uname -sm
  for compiler in cc x86_64-linux-gnu-gcc aarch64-linux-gnu-gcc; do
    "$compiler" --version || continue
    "$compiler" -E native/*.c | cksum
    cksum "$("$compiler" -print-file-name=libc.a)"
  done
} >.turbo/toolchain.txt 2>/dev/null
exit 0
