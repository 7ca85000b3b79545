// The sh scripts behind the image store. A name's record has two lines: "VERSION DIGEST", and the image's settings
// in JSON. A script that prints a record prints the image's size after it.

export const NO_IMAGE = 3;

/** `$1` is a name's record, and `$2` the directory of images. */
export const READ_RECORD = `[ -f "$1" ] || exit ${NO_IMAGE}
read -r version digest <"$1"
cat "$1"
file=$2/$digest.sif
[ -f "$file" ] && touch -c "$1" "$file" && wc -c <"$file"
exit 0`;

/** A directory becomes the container's root, so one that holds the account's files would expose them all. */
export const CHECK_PATH = `if [ -f "$1" ] && [ -r "$1" ]; then exit 0; fi
root=$(cd "$1" 2>/dev/null && pwd -P) || exit ${NO_IMAGE}
for private in "$HOME" "$2"; do
  case $(cd "$private" 2>/dev/null && pwd -P)/ in
    "\${root%/}"/?*|"$root"/) echo "it holds the account's own files" >&2; exit 1 ;;
  esac
done
[ -e "$root/bin" ] || [ -e "$root/usr" ] || [ -e "$root/.singularity.d" ] ||
  { echo "it is not an unpacked image, having no bin, usr or .singularity.d" >&2; exit 1; }`;

/**
 * Converts the image unless it may be reused and is there already, then writes the name's record. An image whose
 * digest is unknown is filed under its own hash. The credential is exported, and so is on no command line.
 */
export const PULL = `apptainer=$1 dir=$2 record=$3 version=$4 digest=$5 source=$6 username=$7 password=$8 reuse=$9
shift 9
mkdir -p "$dir/names" && scratch=$(mktemp -d "$dir/pull.XXXXXX") || exit
trap 'chmod -R u+rwX "$scratch"; rm -rf "$scratch"' EXIT
trap 'exit 1' HUP PIPE TERM
if [ -z "$reuse" ] || [ ! -f "$dir/$digest.sif" ]; then
  for prefix in APPTAINER SINGULARITY; do
    [ -z "$username" ] || export "\${prefix}_DOCKER_USERNAME=$username" "\${prefix}_DOCKER_PASSWORD=$password"
  done
  (umask 022; export APPTAINER_TMPDIR="\${APPTAINER_TMPDIR:-$scratch}" APPTAINER_CACHEDIR="$scratch"
    "$apptainer" --silent pull --disable-cache "$@" "$scratch/image.sif" "$source") >&2 </dev/null || exit
  [ -n "$digest" ] || digest=$(sha256sum <"$scratch/image.sif" | cut -c1-64)
  [ -f "$dir/$digest.sif" ] || mv "$scratch/image.sif" "$dir/$digest.sif" || exit
fi
settings=$("$apptainer" sif list "$dir/$digest.sif" | awk '/JSON/ { print $1 }' | while read -r id; do
  "$apptainer" sif dump "$id" "$dir/$digest.sif" </dev/null | tr -d '\\n' | grep -v '^{"data":'
done | head -n 1)
printf '%s\\n' "$version $digest" "$settings" >"$scratch/record" && cat "$scratch/record" &&
  mv -f "$scratch/record" "$record" || exit
wc -c <"$dir/$digest.sif"`;
